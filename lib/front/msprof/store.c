#include "front/msprof/store.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/io/folder.h"
#include "base/io/output.h"
#include "base/memory.h"
#include "front/export.h"

#define STORE_FOLDER "profpipe"
#define STORE_SUFFIX ".pp.zst"

struct state {
    uint64_t hash;
    struct timespec newest;
};

bool is_side_name(const char *name)
{
    return strcmp(name, "host") == 0 || fnmatch("device_[0-9]*", name, 0) == 0;
}

/* msprof's own leavings, the sqlite folders and the .complete files, do not count. */
static void add_files(struct state *state, const char *capture, const char *side, const char *part)
{
    char *const folder = xformat("%s/%s/%s", capture, side, part);
    struct listing listing = folder_list(folder);
    for (size_t i = 0; i < listing.count; i++) {
        char *const path = xformat("%s/%s", folder, listing.names[i]);
        const char *const inside = path + strlen(capture);
        struct stat file;
        if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && fnmatch("*.complete", path, 0)) {
            const uint64_t facts[] = {state->hash, hash_bytes(inside, strlen(inside)),
                                      (uint64_t)file.st_size, (uint64_t)file.st_mtim.tv_sec,
                                      (uint64_t)file.st_mtim.tv_nsec};
            state->hash = hash_bytes(facts, sizeof facts);
            if (is_later(file.st_mtim, state->newest))
                state->newest = file.st_mtim;
        }
        free(path);
    }
    listing_free(&listing);
    free(folder);
}

static struct state state_of(const struct capture_dir *capture_dir)
{
    struct state state = {.hash = hash_bytes(PROFPIPE_VERSION, sizeof PROFPIPE_VERSION)};
    struct listing listing = folder_list(capture_dir->path);
    for (size_t i = 0; i < listing.count; i++) {
        if (!is_side_name(listing.names[i]))
            continue;
        add_files(&state, capture_dir->path, listing.names[i], ".");
        add_files(&state, capture_dir->path, listing.names[i], "data");
    }
    listing_free(&listing);
    return state;
}

struct timespec capture_time(const struct capture_dir *capture_dir)
{
    return state_of(capture_dir).newest;
}

char *store_path(const struct capture_dir *capture_dir)
{
    return xformat("%s/" STORE_FOLDER "/%016" PRIx64 STORE_SUFFIX, capture_dir->result_dir,
                   state_of(capture_dir).hash);
}

static void remove_all_but(const struct capture_dir *capture_dir, const char *kept)
{
    char *const folder = xformat("%s/" STORE_FOLDER, capture_dir->result_dir);
    struct listing listing = folder_list(folder);
    for (size_t i = 0; i < listing.count; i++) {
        char *const path = xformat("%s/%s", folder, listing.names[i]);
        if (fnmatch("????????????????" STORE_SUFFIX, listing.names[i], 0) == 0 &&
            strcmp(path, kept) != 0 && unlink(path) != 0)
            fail("%s: cannot remove: %s", path, strerror(errno));
        free(path);
    }
    listing_free(&listing);
    rmdir(folder); /* if it is empty */
    free(folder);
}

bool store_write(const struct capture_dir *capture_dir)
{
    char *const path = store_path(capture_dir);
    int fd = -1;
    struct temp_file *const temp_file =
        capture_dir_is_writable(capture_dir) ? temp_file_create(path, &fd) : NULL;
    bool is_done = false;
    if (temp_file) {
        struct pipeline pipeline = {.may_fail = true};
        export_derive(&pipeline, (struct words){&(const char *){capture_dir->path}, 1});
        pipeline_stage(&pipeline, "prof-decode", "-z", NULL)->output_fd = fd;
        is_done = pipeline_run(&pipeline);
        if (close(fd) != 0)
            fail("%s: cannot write: %s", path, strerror(errno));
        if (is_done)
            is_done = temp_file_finish(temp_file);
        else
            temp_file_discard(temp_file);
    }
    if (is_done)
        remove_all_but(capture_dir, path);
    free(path);
    return is_done;
}

void store_clear(const struct capture_dir *capture_dir)
{
    remove_all_but(capture_dir, "");
}
