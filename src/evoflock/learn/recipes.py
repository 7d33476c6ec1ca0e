"""The recipes, by name."""

from evoflock.errors import unknown
from evoflock.learn.default import DefaultRecipe
from evoflock.learn.learner import Recipe

RECIPES: dict[str, Recipe] = {recipe.name: recipe for recipe in (DefaultRecipe(),)}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    return RECIPES[name]
