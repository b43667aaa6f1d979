#include "model/host/frames.h"

#include "base/memory.h"

/* The first part of a path, once Python's search path is cut off. */
static const char libraries[] =
    "torch,torch_npu,torchvision,torchaudio,torchair,functorch,triton,numpy,"
    "_collections_abc,_weakrefset,abc,asyncio,codecs,collections,concurrent,contextlib,copy,"
    "copyreg,dataclasses,encodings,enum,functools,genericpath,gzip,hashlib,hmac,importlib,inspect,"
    "json,linecache,logging,multiprocessing,os,pathlib,pickle,posixpath,queue,random,re,runpy,"
    "selectors,shutil,socket,ssl,subprocess,tempfile,threading,traceback,typing,warnings,weakref,"
    "zipfile";

/* Stacks have whole paths. Python calls do not, if the file is on the search path. */
static const char *without_search_path(const char *path)
{
    const char *const packages = strstr(path, "-packages/");
    if (packages)
        return packages + strlen("-packages/");
    const char *const python = strstr(path, "/lib/python3");
    const char *const end = python ? strchr(python + strlen("/lib/"), '/') : NULL;
    return end ? end + 1 : path;
}

bool frame_is_users(const char *frame)
{
    if (frame[0] == '<' || !strstr(frame, "): "))
        return false;
    const char *const path = without_search_path(frame);
    char first[24] = "";
    memcpy(first, path, MIN(strcspn(path, "/.("), sizeof first - 1));
    return !first[0] || !list_contains(libraries, first);
}

const struct text *frame_of_user_in(const struct text *stack)
{
    const struct text *found = NULL;
    struct buffer frame = {0};
    for (const char *at = text_or(stack, ""); *at && !found; at += *at == ';') {
        frame.size = 0;
        buffer_add(&frame, at, strcspn(at, ";"));
        at += frame.size;
        if (frame_is_users(buffer_string(&frame)))
            found = text_of_buffer(&frame);
    }
    buffer_free(&frame);
    return found;
}

const struct text *frame_without_address(const struct text *frame)
{
    const char *const address = frame->bytes[0] == '<' ? strstr(frame->bytes, " at 0x") : NULL;
    return address ? text_format("%.*s>", (int)(address - frame->bytes), frame->bytes) : frame;
}

bool frame_starts_backward(const struct text *frame)
{
    return text_starts_with(frame, "torch/autograd/__init__.py(") &&
           (text_ends_with(frame, ": backward") || text_ends_with(frame, ": grad"));
}
