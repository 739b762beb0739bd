"""The local web page. Its views call the same library as the commands."""
