"""The early-warning service: live readings in, ratings and warnings out."""
