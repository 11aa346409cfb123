"""Lessons layer: one module a lesson, holding its scenarios and explorers."""
