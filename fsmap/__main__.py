from fsmap.commands.app import main

main()
