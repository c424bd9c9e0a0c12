from whoknows_services.cli import main

main()
