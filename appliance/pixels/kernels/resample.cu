// Separable filtering by the tables of taps.py: area averaging, and the wavelet's diagonal band.

constexpr int MAX_SIDE = 8192;  // as in planes.py

struct Filter {
    const int* tops;
    const float* down;
    const int* lefts;
    const float* across;
    int down_count, across_count;
    int offset, pitch, step, width;  // of the channel that it reads
    float gain, shift;
};

__device__ void store(float* target, float value) { *target = value; }

__device__ void store(unsigned char* target, float value) { *target = min(max(__float2int_rn(value), 0), 255); }

// A block for each output row (blockIdx.x) of each channel (blockIdx.y). The row filtered down the columns stays
// in shared memory.
template <typename Value>
__device__ void filter_row(const unsigned char* __restrict__ source, const Filter* filters, int width, Value* result) {
    __shared__ float line[MAX_SIDE];
    const Filter filter = filters[blockIdx.y];
    const int y = blockIdx.x;
    const unsigned char* samples = source + filter.offset + filter.tops[y] * filter.pitch;
    const float* down = filter.down + y * filter.down_count;
    for (int x = threadIdx.x; x < filter.width; x += blockDim.x) {
        float sum = 0;
        for (int k = 0; k < filter.down_count; ++k) sum += down[k] * samples[k * filter.pitch + x * filter.step];
        line[x] = sum;
    }
    __syncthreads();
    for (int x = threadIdx.x; x < width; x += blockDim.x) {
        const float* across = filter.across + x * filter.across_count;
        const float* values = line + filter.lefts[x];
        float sum = 0;
        for (int k = 0; k < filter.across_count; ++k) sum += across[k] * values[k];
        store(result + (blockIdx.y * gridDim.x + y) * width + x, sum * filter.gain + filter.shift);
    }
}

extern "C" __global__ void filter_to_bytes(const unsigned char* source, const Filter* filters, int width,
                                           unsigned char* result) {
    filter_row(source, filters, width, result);
}

extern "C" __global__ void filter_to_floats(const unsigned char* source, const Filter* filters, int width,
                                            float* result) {
    filter_row(source, filters, width, result);
}
