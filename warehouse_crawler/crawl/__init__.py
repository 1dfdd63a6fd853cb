"""The Scrapy components of a crawl: scheduler, downloads, politeness, budgets and replay."""
