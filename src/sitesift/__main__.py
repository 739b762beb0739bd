from sitesift.cli import main

main()
