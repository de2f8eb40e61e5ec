// Wrong on purpose, to show that the emulator notices.

extern "C" __global__ void write_at(unsigned char* bytes, int index) { bytes[index] = 1; }

extern "C" __global__ void split_barrier(unsigned char* bytes) {
    if (threadIdx.x < 7) __syncthreads();
    bytes[threadIdx.x] = 1;
}

extern "C" __global__ void rotate(unsigned char* bytes, int with_barrier) {
    __shared__ unsigned char own[32];
    unsigned char* block = bytes + 32 * blockIdx.x;
    own[threadIdx.x] = block[threadIdx.x];
    if (with_barrier) __syncthreads();
    block[threadIdx.x] = own[(threadIdx.x + 1) % 32];
}
