/* The training run: a small transformer, launched op by op as PyTorch does. */
#include "parts.h"

#define US(microseconds) (INT64_C(1000) * (microseconds))

/* 2 sequences of 2,048 tokens, 2,048 wide, 16 heads, and a vocabulary of 32,000. */
#define TOKENS "INT64:2,2048"
#define HIDDEN "DT_BF16:4096,2048"
#define QKV "DT_BF16:4096,6144"
#define WIDE "DT_BF16:4096,8192"
#define HEADS "DT_BF16:2,16,2048,128"
#define SOFTMAX "FLOAT:2,16,2048,8"
#define LOGITS "DT_BF16:4096,32000"
#define GAIN "DT_BF16:2048"
#define RSTD "FLOAT:4096,1"
#define WEIGHT(rows, columns) "DT_BF16:" #rows "," #columns
#define MASTER "FLOAT:8192,2048"

#define OP(call, kernel, type, core, us, busy, load, inputs, outputs)                              \
    {                                                                                              \
        "aclnn" call, "aclnn" call "_" kernel "_" type, type, core, US(us), busy, load, inputs,    \
            outputs, 0                                                                             \
    }
#define MATMUL(us, inputs, output)                                                                 \
    OP("Matmul", "MatMulCommon", "MatMulV2", CORE_CUBE, us, 86, 74, inputs, output)
#define NORM                                                                                       \
    OP("RmsNorm", "RmsNormAiCore", "RmsNorm", CORE_VECTOR, 38, 52, 61, HIDDEN ";" GAIN,            \
       HIDDEN ";" RSTD)
#define NORM_GRAD                                                                                  \
    OP("RmsNormGrad", "RmsNormGradAiCore", "RmsNormGrad", CORE_MIX_VECTOR, 71, 58, 55,             \
       HIDDEN ";" HIDDEN ";" RSTD ";" GAIN, HIDDEN ";FLOAT:2048")
#define RESIDUAL OP("Add", "AddAiCore", "Add", CORE_VECTOR, 33, 14, 91, HIDDEN ";" HIDDEN, HIDDEN)

static const struct op embedding[] = {
    OP("InplaceCopy", "CastAiCore", "Cast", CORE_VECTOR, 3, 8, 28, TOKENS, "INT32:2,2048"),
    OP("Embedding", "GatherV2AiCore", "GatherV2", CORE_VECTOR, 46, 4, 83,
       WEIGHT(32000, 2048) ";INT32:2,2048", HIDDEN),
};

static const struct op forward_layer[] = {
    NORM,
    MATMUL(385, HIDDEN ";" WEIGHT(6144, 2048), QKV),
    OP("InplaceCopy", "TransposeAiCore", "Transpose", CORE_VECTOR, 96, 6, 88, QKV ";INT64:5",
       "DT_BF16:3,2,16,2048,128"),
    OP("FlashAttentionScore", "FlashAttentionScore", "FlashAttentionScore", CORE_MIX_CUBE, 520, 57,
       66, HEADS ";" HEADS ";" HEADS ";BOOL:2048,2048", SOFTMAX ";" SOFTMAX ";" HEADS),
    MATMUL(134, HIDDEN ";" WEIGHT(2048, 2048), HIDDEN),
    RESIDUAL,
    NORM,
    MATMUL(507, HIDDEN ";" WEIGHT(8192, 2048), WIDE),
    OP("Gelu", "GeluAiCore", "Gelu", CORE_VECTOR, 112, 77, 63, WIDE, WIDE),
    MATMUL(498, WIDE ";" WEIGHT(2048, 8192), HIDDEN),
    RESIDUAL,
};

static const struct op loss[] = {
    MATMUL(1960, HIDDEN ";" WEIGHT(32000, 2048), LOGITS),
    OP("LogSoftmax", "LogSoftmaxAiCore", "LogSoftmaxV2", CORE_VECTOR, 610, 71, 58, LOGITS, LOGITS),
    OP("Index", "IndexAiCpu", "Index", CORE_CPU, 430, 0, 0, LOGITS ";INT64:4096", "DT_BF16:4096"),
    OP("Mean", "ReduceMeanAiCore", "ReduceMean", CORE_VECTOR, 4, 11, 24, "DT_BF16:4096;INT64:1",
       "FLOAT:1"),
};

static const struct op loss_grad[] = {
    OP("LogSoftmaxBackward", "LogSoftmaxGradAiCore", "LogSoftmaxGrad", CORE_VECTOR, 720, 49, 82,
       LOGITS ";" LOGITS, LOGITS),
    MATMUL(1985, LOGITS ";" WEIGHT(32000, 2048), HIDDEN),
};

static const struct op backward_layer[] = {
    MATMUL(503, HIDDEN ";" WEIGHT(2048, 8192), WIDE),
    MATMUL(521, HIDDEN ";" WIDE, WEIGHT(2048, 8192)),
    OP("GeluBackward", "GeluGradAiCore", "GeluGrad", CORE_VECTOR, 168, 81, 69, WIDE ";" WIDE, WIDE),
    MATMUL(499, WIDE ";" WEIGHT(8192, 2048), HIDDEN),
    MATMUL(517, WIDE ";" HIDDEN, WEIGHT(8192, 2048)),
    NORM_GRAD,
    MATMUL(136, HIDDEN ";" WEIGHT(2048, 2048), HIDDEN),
    OP("FlashAttentionScoreGrad", "FlashAttentionScoreGrad", "FlashAttentionScoreGrad",
       CORE_MIX_CUBE, 1240, 61, 72,
       HEADS ";" HEADS ";" HEADS ";" HEADS ";BOOL:2048,2048;" SOFTMAX ";" SOFTMAX ";" HEADS,
       HEADS ";" HEADS ";" HEADS),
    MATMUL(381, QKV ";" WEIGHT(6144, 2048), HIDDEN),
    MATMUL(396, QKV ";" HIDDEN, WEIGHT(6144, 2048)),
    NORM_GRAD,
    RESIDUAL,
};

static const struct op update_layer[] = {
    OP("InplaceCopy", "CastAiCore", "Cast", CORE_VECTOR, 74, 12, 89, WEIGHT(8192, 2048), MASTER),
    OP("ApplyAdamW", "ApplyAdamWAiCore", "ApplyAdamW", CORE_VECTOR, 342, 38, 93,
       MASTER ";" MASTER ";" MASTER ";" MASTER ";FLOAT:1", MASTER ";" MASTER ";" MASTER),
};

static void launch_all(struct stream *stream, const struct op *ops, size_t count)
{
    struct capture *const capture = stream->device->capture;
    for (size_t i = 0; i < count; i++) {
        struct op op = ops[i];
        CALL_PARTS(before_op, stream, &op);
        capture_spend(capture, rng_between(&capture->rng, US(15), US(45))); /* the framework */
        launch_op(stream, &op);
    }
}

#define LAUNCH_ALL(stream, ops) launch_all(stream, ops, COUNT_OF(ops))

/* Layers take turns on the streams that compute, and so overlap if there are several. */
static struct stream *layer_stream(const struct device *device, int64_t layer)
{
    return &device->streams[layer % MAX(device->capture->settings.streams - 1, 1)];
}

static void join_streams(struct device *device)
{
    const struct settings *const settings = &device->capture->settings;
    for (int64_t i = 1; i < MIN(settings->streams - 1, settings->layers); i++)
        launch_event(&device->streams[i], device->streams);
}

static void load_batch(struct device *device)
{
    struct stream *const copying = &device->streams[device->capture->settings.streams - 1];
    launch_copy(copying, 32768, true);
    launch_copy(copying, 4 << 20, true);
    if (copying != device->streams)
        launch_event(copying, device->streams);
}

static void launch_step(struct device *device, int64_t step)
{
    struct capture *const capture = device->capture;
    const int64_t layers = capture->settings.layers;
    struct stream *const first = device->streams;

    CALL_PARTS(phase, device, step, STEP_BEGINS);
    load_batch(device);
    CALL_PARTS(phase, device, step, FORWARD_BEGINS);
    LAUNCH_ALL(first, embedding);
    for (int64_t layer = 0; layer < layers; layer++)
        LAUNCH_ALL(layer_stream(device, layer), forward_layer);
    LAUNCH_ALL(first, loss);

    capture->thread = capture->pid + 1; /* autograd has a thread of its own */
    LAUNCH_ALL(first, loss_grad);
    for (int64_t layer = layers - 1; layer >= 0; layer--) {
        LAUNCH_ALL(layer_stream(device, layer), backward_layer);
        CALL_PARTS(phase, device, step, BACKWARD_LAYER_ENDS);
    }
    capture->thread = capture->pid;
    join_streams(device);
    CALL_PARTS(phase, device, step, BACKWARD_ENDS);

    for (int64_t layer = 0; layer < layers; layer++)
        LAUNCH_ALL(first, update_layer);
    launch_copy(first, 4, false); /* the loss */
    CALL_PARTS(phase, device, step, STEP_ENDS);
}

void train_step(struct capture *capture, int64_t step)
{
    capture_spend(capture, rng_between(&capture->rng, US(2500), US(4500))); /* the data loader */
    for (int64_t i = 0; i < capture->settings.devices; i++)
        launch_step(&capture->devices[i], step);
    for (int64_t i = 0; i < capture->settings.devices; i++)
        stream_synchronize(capture->devices[i].streams);
}

void train(struct capture *capture)
{
    const struct settings *const settings = &capture->settings;
    for (int64_t step = 1;
         settings->tasks ? capture->tasks < settings->tasks : step <= settings->steps; step++)
        train_step(capture, step);
}
