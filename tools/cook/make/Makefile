# Cooks the folder `shaders` into `cooked`, as one step. Run it where `shaders` is, with shaderkiln on PATH:
#
#     make -f tools/cook/make/Makefile
#
# The depfile tells Make of every input, and of their folders. The report is the step's stamp.

cook.json:
	shaderkiln opt shaders -o cooked --strip debug,reflection --cache kiln-cache --prune \
		--report $@ --depfile $@.d --depfile-target $@

-include cook.json.d
