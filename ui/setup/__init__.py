"""The set-up check. It must work while every package in requirements.txt is missing."""
