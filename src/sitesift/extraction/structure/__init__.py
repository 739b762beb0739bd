"""Learning a layout from pages that are alike."""
