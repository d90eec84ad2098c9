"""Fits what recall has learned. See docs/recall-quality.md."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "precedent.settings")
django.setup()
