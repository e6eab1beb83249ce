from kickoff.cli import main

main()
