from lessonlib.cli.main import main

main()
