"""The navigation recipes by name. `msgspec.structs.replace` gives one with other settings."""

from evoflock.errors import unknown
from evoflock.navigate.default import DefaultRecipe
from evoflock.navigate.paper import PaperRecipe

RECIPES: dict[str, DefaultRecipe | PaperRecipe] = {
    "default": DefaultRecipe(),
    "paper": PaperRecipe(),
    "paper-one-fifth": PaperRecipe(one_fifth=True),
}


def recipe_named(name: str) -> DefaultRecipe | PaperRecipe:
    if name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    return RECIPES[name]
