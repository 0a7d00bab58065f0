# Builds the original, the rewritten kernel and direct cuBLAS, each as a library for the driver.
# To build without nvcc, set COMPILER (gcc -O3 -fPIC) and CUDA (the flags for cuBLAS).

NVCC ?= nvcc
CUDA_TOOLKIT = $(shell $(NVCC) --dryrun -c driver.c 2>&1 | sed -n 's/^.* TOP=//p')
COMPILER ?= $(NVCC) -O3 -Xcompiler -fPIC,-march=native --cudart shared
CUDA ?= -lcublas -Xlinker -rpath,$(CUDA_TOOLKIT)/lib64

KERNELS := $(notdir $(wildcard kernels/*))
BUILDS := original rewritten direct

all: out/driver $(foreach kernel,$(KERNELS),$(BUILDS:%=out/$(kernel)/%.so))

out/driver: driver.c problem.h
	@mkdir -p $(@D)
	$(CC) -O2 $< -o $@ -ldl -lm

.SECONDEXPANSION:
out/%.so: $$(wildcard kernels/$$*.*) problem.h device.h
	@mkdir -p $(@D)
	$(COMPILER) -shared -I. $(filter-out %.h,$^) -o $@ $(CUDA) -lstdc++
