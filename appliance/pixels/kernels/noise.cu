// The noise map's last step: each block less its median absolute deviation.

constexpr int SIDE = 8;  // NOISE_BLOCK_SIZE
constexpr int COUNT = SIDE * SIDE;

// Each thread ranks its own value, with ties in thread order, so exactly two threads hold the middle ones.
__device__ float block_median(float value) {
    __shared__ float values[COUNT], middle[2];
    const int own = threadIdx.y * SIDE + threadIdx.x;
    values[own] = value;
    __syncthreads();
    int rank = 0;
    for (int i = 0; i < COUNT; ++i) rank += values[i] < value || (values[i] == value && i < own);
    if (rank == COUNT / 2 - 1) middle[0] = value;
    if (rank == COUNT / 2) middle[1] = value;
    __syncthreads();
    return (middle[0] + middle[1]) * 0.5f;
}

// Thread blocks are SIDE by SIDE, and tile the band exactly.
extern "C" __global__ void subtract_block_deviations(float* band) {
    float* own = band + (blockIdx.y * SIDE + threadIdx.y) * gridDim.x * SIDE + blockIdx.x * SIDE + threadIdx.x;
    const float value = *own;
    *own = value - block_median(fabsf(value - block_median(value)));
}
