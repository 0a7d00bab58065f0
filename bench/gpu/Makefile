# Builds the original, the rewritten kernel and the direct version, each as a library for the driver.
# To build without nvcc, set COMPILER (gcc -O3 -fPIC), KERNEL_COMPILER and ROUNDING (for .cu
# files), and CUDA (the flags for the CUDA libraries).

NVCC ?= nvcc
CUDA_TOOLKIT = $(shell $(NVCC) --dryrun -c driver.c 2>&1 | sed -n 's/^.* TOP=//p')
COMPILER ?= $(NVCC) -O3 -Xcompiler -fPIC,-march=native --cudart shared
ARCH ?= native
KERNEL_COMPILER ?= $(COMPILER) -arch=$(ARCH)
# Generated kernels round as the CPU does. The references may fuse products and sums.
ROUNDING ?= --fmad=false
OPENCL = $(shell grep -qs opencl kernels/*/settings && echo -lOpenCL)
CUDA ?= -lcublas -lcusolver -lcusparse $(OPENCL) -Xlinker -rpath,$(CUDA_TOOLKIT)/lib64

SOURCES := $(filter-out %.support.c %.kernels.cu,$(wildcard kernels/*/*.c kernels/*/*.cpp kernels/*/*.cu))
HEADERS := $(wildcard *.h)
inputs = $(patsubst kernels/%.cu,out/%.o,$(wildcard kernels/$1.*))

all: out/driver $(patsubst kernels/%,out/%.so,$(basename $(SOURCES)))

out/driver: driver.c problem.h
	@mkdir -p $(@D)
	$(CC) -O2 $< -o $@ -ldl -lm

out/%.o: kernels/%.cu $(HEADERS)
	@mkdir -p $(@D)
	$(KERNEL_COMPILER) $(if $(findstring .kernels,$*),$(ROUNDING)) -I. -c $< -o $@

.SECONDARY:
.SECONDEXPANSION:
out/%.so: $$(call inputs,$$*) $(HEADERS)
	@mkdir -p $(@D)
	$(COMPILER) -shared -I. $(filter-out %.h,$^) -o $@ $(CUDA) -lstdc++ -lm
