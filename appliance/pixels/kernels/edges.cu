// The luma difference where Canny fires on it, pixel for pixel as OpenCV finds it (3x3 Sobel, L1 magnitude).
//
// Hysteresis is a union-find over the ridge pixels, so it takes three launches however long a chain is. Pixel i is
// node i + 1. Strong pixels start under node 0, and a root is always its set's lowest node, so a ridge is an edge
// exactly when its root is 0.

constexpr int TILE_WIDTH = 32, TILE_HEIGHT = 8;  // the shape of a thread block
constexpr int FRACTION_BITS = 12;                // as in levels.py
constexpr int TAN_22_5 = 13573;                  // with 15 fractional bits

using Tile = unsigned char[TILE_HEIGHT + 4][TILE_WIDTH + 4];

struct Gradient {
    int x, y;
    __device__ int magnitude() const { return abs(x) + abs(y); }
};

// Of the 3x3 pixels whose top left corner is given.
__device__ Gradient sobel(const Tile& tile, int row, int column) {
    const unsigned char *above = &tile[row][column], *level = &tile[row + 1][column], *below = &tile[row + 2][column];
    return {above[2] - above[0] + 2 * (level[2] - level[0]) + below[2] - below[0],
            below[0] - above[0] + 2 * (below[1] - above[1]) + below[2] - above[2]};
}

// Whether a magnitude peaks along its gradient. `own` points into rows of `pitch` magnitudes.
__device__ bool peaks(const short* own, int pitch, Gradient gradient) {
    const int rise = abs(gradient.y) << 15, shallow = abs(gradient.x) * TAN_22_5;
    if (rise < shallow) return *own > own[-1] && *own >= own[1];
    if (rise > shallow + (abs(gradient.x) << 16)) return *own > own[-pitch] && *own >= own[pitch];
    const int diagonal = pitch + ((gradient.x ^ gradient.y) < 0 ? -1 : 1);
    return *own > own[-diagonal] && *own > own[diagonal];
}

extern "C" __global__ void find_ridges(const unsigned char* __restrict__ frame, const unsigned char* __restrict__ previous,
                                       int offset, int pitch, int step, int width, int height, int gain, int low,
                                       int high, unsigned char* ridges, int* parents, unsigned char* masked) {
    constexpr int THREADS = TILE_WIDTH * TILE_HEIGHT, PITCH = TILE_WIDTH + 2;
    __shared__ Tile change;
    __shared__ short magnitudes[(TILE_HEIGHT + 2) * PITCH];
    const int left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * TILE_HEIGHT;
    const int thread = threadIdx.y * TILE_WIDTH + threadIdx.x;
    for (int i = thread; i < (TILE_HEIGHT + 4) * (TILE_WIDTH + 4); i += THREADS) {
        const int row = i / (TILE_WIDTH + 4), column = i % (TILE_WIDTH + 4);
        const int x = min(max(left + column - 2, 0), width - 1), y = min(max(top + row - 2, 0), height - 1);
        const int at = offset + y * pitch + x * step;
        change[row][column] = min((abs(frame[at] - previous[at]) * gain + (1 << FRACTION_BITS) / 2) >> FRACTION_BITS, 255);
    }
    __syncthreads();
    for (int i = thread; i < (TILE_HEIGHT + 2) * PITCH; i += THREADS) {
        const int row = i / PITCH, column = i % PITCH, x = left + column - 1, y = top + row - 1;
        const bool inside = x >= 0 && x < width && y >= 0 && y < height;
        magnitudes[i] = inside ? sobel(change, row, column).magnitude() : 0;
    }
    __syncthreads();
    const int x = left + threadIdx.x, y = top + threadIdx.y, pixel = y * width + x;
    if (x >= width || y >= height) return;
    const short* own = magnitudes + (threadIdx.y + 1) * PITCH + threadIdx.x + 1;
    const bool ridge = *own > low && peaks(own, PITCH, sobel(change, threadIdx.y + 1, threadIdx.x + 1));
    ridges[pixel] = ridge;
    masked[pixel] = ridge ? change[threadIdx.y + 2][threadIdx.x + 2] : 0;
    if (ridge) parents[pixel + 1] = *own > high ? 0 : pixel + 1;
    if (pixel == 0) parents[0] = 0;
}

// Shortens the path as it goes. Racing threads only ever replace a node's parent by another of its ancestors.
__device__ int root_of(volatile int* parents, int node) {
    for (int parent = parents[node]; parent != node;) {
        const int grandparent = parents[parent];
        if (grandparent != parent) parents[node] = grandparent;
        node = parent;
        parent = grandparent;
    }
    return node;
}

__device__ void unite(int* parents, int a, int b) {
    for (;;) {
        a = root_of(parents, a);
        b = root_of(parents, b);
        const int lower = min(a, b), higher = max(a, b);
        if (a == b || atomicCAS(parents + higher, higher, lower) == higher) return;
    }
}

extern "C" __global__ void link_ridges(const unsigned char* __restrict__ ridges, int width, int height, int* parents) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int pixel = y * width + x;
    if (x >= width || y >= height || !ridges[pixel]) return;
    if (x > 0 && ridges[pixel - 1]) unite(parents, pixel + 1, pixel);
    if (y == 0) return;
    for (int column = max(x - 1, 0); column <= min(x + 1, width - 1); ++column) {
        const int above = (y - 1) * width + column;
        if (ridges[above]) unite(parents, pixel + 1, above + 1);
    }
}

extern "C" __global__ void drop_weak_ridges(const unsigned char* __restrict__ ridges, int width, int height,
                                            int* parents, unsigned char* masked) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const int pixel = y * width + x;
    if (x < width && y < height && ridges[pixel] && root_of(parents, pixel + 1) != 0) masked[pixel] = 0;
}
