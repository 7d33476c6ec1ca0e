"""The genetic algorithm and the two visions of DeVault's thesis.

Travis DeVault, "Distributed Evolution Using Smartphone Robotics", University of Idaho, 2016.
"""
