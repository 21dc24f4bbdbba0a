"""The update: lock the output folder, survey the site, guard, plan the new files, commit them."""
