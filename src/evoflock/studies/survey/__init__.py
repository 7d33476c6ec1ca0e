"""The thesis's blind survey: observers score clips without knowing how a robot was taught."""
