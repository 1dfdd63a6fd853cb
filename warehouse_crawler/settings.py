"""The project's Scrapy settings. `warehouse crawl` and the add-on use these too."""

from warehouse_crawler import __version__

BOT_NAME = "warehouse-crawler"
SPIDER_MODULES = ["warehouse_crawler.spiders"]
COMMANDS_MODULE = "warehouse_crawler.crawl.commands"
LOG_LEVEL = "WARNING"

SCHEDULER = "warehouse_crawler.crawl.scheduler.BanditScheduler"
DOWNLOADER = "warehouse_crawler.crawl.download.TaskDownloader"
ITEM_PIPELINES = {
    "warehouse_crawler.pipelines.ExtractionPipeline": 100,
    "warehouse_crawler.pipelines.ProvenancePipeline": 200,
    "warehouse_crawler.pipelines.StoragePipeline": 800,
}
CONCURRENT_ITEMS = 1  # a response gives one item, and Scrapy starts this many tasks for each
WARN_ON_GENERATOR_RETURN_VALUE = False  # the check is dear, and is made for every response
FEED_EXPORTERS = {
    "jsonl": "warehouse_crawler.crawl.feeds.JsonLinesExporter",
    "jsonlines": "warehouse_crawler.crawl.feeds.JsonLinesExporter",
    "jl": "warehouse_crawler.crawl.feeds.JsonLinesExporter",
    "json": "warehouse_crawler.crawl.feeds.JsonExporter",
    "csv": "warehouse_crawler.crawl.feeds.CsvExporter",
}
FEED_EXPORT_ENCODING = "utf-8"

# The scheduler keeps the delay and robots.txt itself, so as to choose after the wait.
USER_AGENT = f"warehouse-crawler/{__version__} (collects published statistics; obeys robots.txt)"
ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY = 1
DOWNLOAD_TIMEOUT = 60  # of silence
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,*/*;q=0.9",
    "Accept-Encoding": "gzip, deflate",
}

# Nothing listens on a port, and only the web is fetched.
DOWNLOAD_VERIFY_CERTIFICATES = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DOWNLOAD_HANDLERS = {
    "http": "warehouse_crawler.crawl.download.GuardedDownloadHandler",
    "https": "warehouse_crawler.crawl.download.GuardedDownloadHandler",
    "data": None,
    "file": None,
    "ftp": None,
    "s3": None,
}

# Every response reaches the spider as it came, to be counted and archived. A redirect or a retry
# then goes back to the scheduler, like any other request.
DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": None,
    "scrapy.downloadermiddlewares.retry.RetryMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
    "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": None,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": None,
    "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": None,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": None,
    "warehouse_crawler.crawl.cookies.HostCookiesMiddleware": 700,
    "warehouse_crawler.crawl.download.ReplayMiddleware": 950,
}
SPIDER_MIDDLEWARES = {
    "warehouse_crawler.crawl.sources.SourceMiddleware": 10,
    "scrapy.spidermiddlewares.start.StartSpiderMiddleware": None,
    "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
    "scrapy.spidermiddlewares.referer.RefererMiddleware": None,
    "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
    "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
}
