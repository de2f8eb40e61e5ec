// CART features and labels, for every pixel or along probes.

constexpr int FRACTION_BITS = 12;  // as in levels.py

struct Channel {
    int offset, pitch, step, width, height;
};

struct Format {
    Channel y, u, v;
    int black, luma_gain, red_v, green_u, green_v, blue_u;  // levels.Conversion
};

struct Node {
    int feature, threshold, left, right, label;
};

struct Probe {
    float x, y, dx, dy, reach;
};

struct Pixel {
    int x, y;
};

__device__ int to_byte(int fixed_point) { return min(max(fixed_point >> FRACTION_BITS, 0), 255); }

struct Picture {
    const unsigned char* frame;
    Format format;

    __device__ int sample(const Channel& channel, int x, int y) const {
        return frame[channel.offset + y * channel.pitch + x * channel.step];
    }

    __device__ int fixed_luma(Pixel at) const {
        return (sample(format.y, at.x, at.y) - format.black) * format.luma_gain + (1 << FRACTION_BITS) / 2;
    }

    __device__ int luma(Pixel at) const { return to_byte(fixed_luma(at)); }

    // Red, green, blue and contrast, a byte each from the lowest up. An indexed array would leave the registers.
    __device__ unsigned features(Pixel at, int background) const {
        const int row = format.u.height < format.y.height ? at.y / 2 : at.y;
        const int y = fixed_luma(at), u = sample(format.u, at.x / 2, row) - 128, v = sample(format.v, at.x / 2, row) - 128;
        const unsigned contrast = max(to_byte(y) - background, 0);
        return to_byte(y + format.red_v * v) | to_byte(y + format.green_u * u + format.green_v * v) << 8 |
               to_byte(y + format.blue_u * u) << 16 | contrast << 24;
    }

    // Doubles hold the product exactly, so fusing it with the sum changes nothing. fmax turns NaN into 0.
    __device__ Pixel along(const Probe& probe, double step) const {
        const double x = probe.x + step * probe.dx + 0.5, y = probe.y + step * probe.dy + 0.5;
        return {static_cast<int>(fmin(fmax(x, 0.0), format.y.width - 1.0)),
                static_cast<int>(fmin(fmax(y, 0.0), format.y.height - 1.0))};
    }
};

__device__ int label_of(const Node* __restrict__ nodes, unsigned features) {
    const Node* node = nodes;
    while (node->feature >= 0) {
        const int value = features >> 8 * node->feature & 255;
        node = nodes + (value <= node->threshold ? node->left : node->right);
    }
    return node->label;
}

extern "C" __global__ void label_picture(const unsigned char* __restrict__ frame, const Format* __restrict__ format,
                                         const Node* __restrict__ nodes, int reach, unsigned char* labels) {
    const Picture picture{frame, *format};
    const int width = picture.format.y.width, height = picture.format.y.height;
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const int across = max(picture.luma({max(x - reach, 0), y}), picture.luma({min(x + reach, width - 1), y}));
    const int down = max(picture.luma({x, max(y - reach, 0)}), picture.luma({x, min(y + reach, height - 1)}));
    labels[y * width + x] = label_of(nodes, picture.features({x, y}, min(across, down)));
}

// A thread for each of `count` samples. Without `nodes`, `results` gets four features for each. With them it gets
// all the labels and then all the lumas.
extern "C" __global__ void sample_probes(const unsigned char* __restrict__ frame, const Format* __restrict__ format,
                                         const Node* __restrict__ nodes, const Probe* __restrict__ probes,
                                         int half_length, int count, unsigned char* results) {
    const int index = blockIdx.x * blockDim.x + threadIdx.x, length = 2 * half_length + 1;
    if (index >= count) return;
    const Picture picture{frame, *format};
    const Probe probe = probes[index / length];
    const double step = index % length - half_length;
    const Pixel at = picture.along(probe, step);
    const int background = max(picture.luma(picture.along(probe, step - probe.reach)),
                               picture.luma(picture.along(probe, step + probe.reach)));
    const unsigned features = picture.features(at, background);
    if (nodes == nullptr) {
        reinterpret_cast<unsigned*>(results)[index] = features;
    } else {
        results[index] = label_of(nodes, features);
        results[count + index] = picture.luma(at);
    }
}
