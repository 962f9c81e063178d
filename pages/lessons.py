import streamlit as st

from mlp_core.ui.lessons.course import Course
from mlp_core.ui.lessons.view import show_lesson
from mlp_core.ui.shell import open_page
from mlp_core.ui.widgets.components import preload_charts, stylesheet
from mlp_core.ui.widgets.errors import explained
from mlp_core.ui.widgets.layout import narrow_and_wide

open_page("Lessons", "A course from one neuron on. Guess, then let real training runs answer.")
stylesheet("lessons")

course = Course()
left, right = narrow_and_wide()
with left:
    course.show_list()
with right, st.container(gap="xsmall", key="lesson"), explained():
    show_lesson(course)
preload_charts()
