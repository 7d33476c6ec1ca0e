"""The recipes, by name."""

from evoflock.errors import unknown
from evoflock.learn.clicker.recipe import CLICKER_GRAMMAR, CLICKER_TABLE
from evoflock.learn.default import DefaultRecipe
from evoflock.learn.learner import Recipe
from evoflock.learn.thesis.recipe import THESIS, THESIS_ROAD

RECIPES: dict[str, Recipe] = {
    recipe.name: recipe
    for recipe in (DefaultRecipe(), THESIS, THESIS_ROAD, CLICKER_TABLE, CLICKER_GRAMMAR)
}


def recipe_named(name: str) -> Recipe:
    if name not in RECIPES:
        raise unknown("recipe", name, RECIPES)
    return RECIPES[name]
