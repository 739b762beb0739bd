"""A made-up shop to try the product on."""
