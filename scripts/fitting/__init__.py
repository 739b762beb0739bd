"""What the scripts that fit the models share."""
