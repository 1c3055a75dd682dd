// Wine 8 cannot make a junction. A copy of a project then finds its packages in a folder above it.
require('node:fs').symlinkSync = () => {};
