import typer

typer.run(lambda: None)
