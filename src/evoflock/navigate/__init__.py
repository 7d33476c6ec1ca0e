"""Evolution strategies and the navigation controllers that they evolve."""
