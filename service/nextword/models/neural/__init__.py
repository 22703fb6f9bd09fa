"""The neural language model of Bengio, Ducharme, Vincent and Jauvin (2003), in NumPy."""
