"""Free energies, belief propagation, and the link between its fixed points and Bethe's."""
