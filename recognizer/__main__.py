from recognizer.cli import main

main()
