from wmsdiag.cli import main

main()
