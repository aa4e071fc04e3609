"""Quota readings, their forecast, and the pressure that follows from them."""
