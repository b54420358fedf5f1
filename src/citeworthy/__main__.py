from citeworthy.cli import main

main()
