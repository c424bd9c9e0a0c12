"""How good the labels of the `crowd` strategy are for their price, beside the peers'."""
