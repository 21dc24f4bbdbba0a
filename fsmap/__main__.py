from fsmap.cli.app import main

main()
