"""Replacements for Scrapy's own commands, in this project only."""
