/* The C interface of storyproof. `cargo xtask header` writes this file; do not edit it. */

#ifndef STORYPROOF_H
#define STORYPROOF_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

// How a call went. After any but `SP_STATUS_OK`, `sp_last_error` says more.
enum SpStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  SP_STATUS_OK,
  // The input was wrong, and nothing changed.
  SP_STATUS_REFUSED,
  // The story has a mistake, and the game is over.
  SP_STATUS_FAULT,
  // An argument was unusable.
  SP_STATUS_ERROR,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpStatus SpStatus;
#else
typedef uint32_t SpStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What happened, and which fields of `SpEvent` tell of it. The others are 0 or empty.
enum SpEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The player roams.
  SP_EVENT_KIND_ROAMING,
  // `name` speaks `text`; `id` is the body or -1, `picture` the portrait, `a` its face or -1. Send `CONTINUE`.
  SP_EVENT_KIND_MESSAGE,
  // `text`. Send `CONTINUE`.
  SP_EVENT_KIND_NARRATION,
  // `items` are the options: `kind` is the position to send with `CHOOSE`. `a` is whether `CANCEL` is allowed.
  SP_EVENT_KIND_CHOICE,
  // `name` is the enemy; `a` is whether the player may flee, `b` whether the story goes on after a loss.
  SP_EVENT_KIND_BATTLE,
  // `items` are the steps: `kind` is an `SpQteStep`, `text` the key, `a` the count or time, `b` the limit.
  SP_EVENT_KIND_QTE,
  // `items` are the goods: `kind` is the item, `text` its name, `a` its price. `a` is whether the shop buys.
  SP_EVENT_KIND_SHOP,
  // Send `PICK` or `CANCEL`.
  SP_EVENT_KIND_PICK_ITEM,
  // The game's own command `name`, with the arguments `text`. Send `CONTINUE`.
  SP_EVENT_KIND_HOST_COMMAND,
  // Opaque code `text`, whose value goes in the variable `id` unless that is -1. Send `CONTINUE`.
  SP_EVENT_KIND_HOST_CODE,
  // The opaque condition `text`. Send `ASSUME`.
  SP_EVENT_KIND_HOST_CONDITION,
  // The ending `id`, called `name`.
  SP_EVENT_KIND_ENDING,
  // The game is lost, or has faulted.
  SP_EVENT_KIND_GAME_OVER,
  // The player entered the scene `id`, called `name`.
  SP_EVENT_KIND_SCENE,
  // The chapter `id`, called `name`, began.
  SP_EVENT_KIND_CHAPTER,
  // The variable `id`, called `name`, went from `a` to `b`.
  SP_EVENT_KIND_CHANGED,
  // The body `id`, called `name`, appeared, vanished, moved, or changed stage, picture or sleep.
  SP_EVENT_KIND_BODY,
  // `items` are the steps: `kind` is an `SpRouteStep`. `a` is whether to wait for it. In this and the next
  // three, `name` is who (empty for the player), and `id` their body or -1.
  SP_EVENT_KIND_MOVE,
  // The balloon `text`.
  SP_EVENT_KIND_BALLOON,
  // The animation `text`.
  SP_EVENT_KIND_ANIMATION,
  // To the tile `a`, `b`.
  SP_EVENT_KIND_WARP,
  // The file `text` at volume `a`.
  SP_EVENT_KIND_SOUND,
  // The file `text` at volume `a`; empty stops it.
  SP_EVENT_KIND_MUSIC,
  // The file `picture` at `a`, `b`; empty clears it.
  SP_EVENT_KIND_PICTURE,
  // In the direction `id` (up, left, down, right from 0), by `a` tiles in `b` milliseconds.
  SP_EVENT_KIND_SCROLL,
  // With power `a`, for `b` milliseconds.
  SP_EVENT_KIND_SHAKE,
  // For `b` milliseconds.
  SP_EVENT_KIND_WAIT,
  // The message box's setting `name` is now `text`.
  SP_EVENT_KIND_DIALOG,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpEventKind SpEventKind;
#else
typedef uint32_t SpEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

enum SpQteVerdict
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  SP_QTE_VERDICT_RUNNING,
  SP_QTE_VERDICT_SUCCEEDED,
  SP_QTE_VERDICT_FAILED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpQteVerdict SpQteVerdict;
#else
typedef uint32_t SpQteVerdict;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What the player or the game does. `id` and `value` are 0 unless they are named here.
enum SpInput
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Dismisses a message, or finishes a host command.
  SP_INPUT_CONTINUE,
  // The body `id`.
  SP_INPUT_TALK,
  // The body `id`.
  SP_INPUT_TOUCH,
  // To the scene `id`.
  SP_INPUT_WALK,
  // The entry whose mark is `id`.
  SP_INPUT_START,
  // The variable `id`, which the manifest gives to the host, becomes `value`.
  SP_INPUT_SET,
  // Any flag, number or item `id` becomes `value`, at any pause. The verifier's proofs do not cover this.
  SP_INPUT_STORE,
  // The item `id`.
  SP_INPUT_EQUIP,
  // The item `id`.
  SP_INPUT_UNEQUIP,
  // `value` milliseconds pass.
  SP_INPUT_WAIT,
  // The option at position `id`.
  SP_INPUT_CHOOSE,
  SP_INPUT_CANCEL,
  SP_INPUT_WIN,
  SP_INPUT_LOSE,
  SP_INPUT_FLEE,
  SP_INPUT_SUCCESS,
  SP_INPUT_FAILURE,
  // The item `id`.
  SP_INPUT_PICK,
  // The item `id`.
  SP_INPUT_BUY,
  // The item `id`.
  SP_INPUT_SELL,
  SP_INPUT_LEAVE,
  // The host condition is `value`.
  SP_INPUT_ASSUME,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpInput SpInput;
#else
typedef uint32_t SpInput;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The kinds of thing that have names. Each kind's ids count from 0.
enum SpTable
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // Variables and items. Gold is 0.
  SP_TABLE_VARIABLE,
  SP_TABLE_BODY,
  SP_TABLE_SCENE,
  // Headings and labels, as `Body.heading`.
  SP_TABLE_MARK,
  SP_TABLE_ENDING,
  SP_TABLE_CHAPTER,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpTable SpTable;
#else
typedef uint32_t SpTable;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A step of a move route, with its numbers in `a` and `b`. Directions are up, left, down, right from 0.
enum SpRouteStep
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // `b` steps in the direction `a`.
  SP_ROUTE_STEP_STEP,
  SP_ROUTE_STEP_FORWARD,
  SP_ROUTE_STEP_BACK,
  SP_ROUTE_STEP_JUMP,
  SP_ROUTE_STEP_GO_TO,
  SP_ROUTE_STEP_FACE,
  SP_ROUTE_STEP_TURN_LEFT,
  SP_ROUTE_STEP_TURN_RIGHT,
  SP_ROUTE_STEP_TURN_ABOUT,
  SP_ROUTE_STEP_FIX_FACING,
  SP_ROUTE_STEP_PASS_THROUGH,
  SP_ROUTE_STEP_STEPPING,
  SP_ROUTE_STEP_INVISIBLE,
  SP_ROUTE_STEP_SPEED,
  SP_ROUTE_STEP_FREQUENCY,
  SP_ROUTE_STEP_OPACITY,
  SP_ROUTE_STEP_WAIT,
  SP_ROUTE_STEP_SWITCH,
  // A step that only RPG Maker has; `a` is its number there.
  SP_ROUTE_STEP_RPG_MAKER,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpRouteStep SpRouteStep;
#else
typedef uint32_t SpRouteStep;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A step of a QTE.
enum SpQteStep
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  SP_QTE_STEP_DOWN,
  SP_QTE_STEP_PRESS,
  SP_QTE_STEP_HOLD,
  SP_QTE_STEP_MASH,
  SP_QTE_STEP_TIMING,
  // `a` is left, middle or right, from 0.
  SP_QTE_STEP_CLICK,
  SP_QTE_STEP_SHAKE,
  // `a` is the notches; up is positive.
  SP_QTE_STEP_WHEEL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpQteStep SpQteStep;
#else
typedef uint32_t SpQteStep;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What the player did.
enum SpQteInput
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // The `key`, named as the story names it, in any case.
  SP_QTE_INPUT_KEY_DOWN,
  SP_QTE_INPUT_KEY_UP,
  // `x` is left, middle or right, from 0.
  SP_QTE_INPUT_CLICK,
  // By `x` and `y` pixels.
  SP_QTE_INPUT_MOUSE_MOVE,
  // By `x` notches; up is positive.
  SP_QTE_INPUT_WHEEL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum SpQteInput SpQteInput;
#else
typedef uint32_t SpQteInput;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// One game in progress. Use it from one thread at a time.
typedef struct SpGame SpGame;

// A QTE being played. Times are milliseconds on the caller's own clock.
typedef struct SpQte SpQte;

// A loaded story. It can be shared between threads, and freed while its games go on.
typedef struct SpStory SpStory;

// One option, good or step of an event.
typedef struct SpItem {
  uint32_t kind;
  int64_t a;
  int64_t b;
  const char *text;
  // An option's label.
  const char *label;
} SpItem;

// One event. Its strings are never null.
typedef struct SpEvent {
  SpEventKind kind;
  int32_t id;
  int64_t a;
  int64_t b;
  const char *name;
  const char *text;
  // A message's label.
  const char *label;
  const char *picture;
  const struct SpItem *items;
  size_t item_count;
} SpEvent;

// How a body stands.
typedef struct SpBody {
  // The scene that it is in, or -1 while it is absent.
  int32_t scene;
  // Whether it has an active stage.
  bool is_active;
  // Whether that stage takes `TOUCH` and not `TALK`.
  bool takes_touch;
  bool is_asleep;
  // Its picture, which lasts until the game next gives out text.
  const char *sprite;
} SpBody;

// How a QTE stands. The numbers are 0 once it has ended.
typedef struct SpQteProgress {
  SpQteVerdict verdict;
  size_t step;
  uint64_t value;
  uint64_t goal;
  uint64_t time_left;
} SpQteProgress;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Why the last call on this thread failed. The text lasts until another does.
const char *sp_last_error(void);

// Starts a new game. Its first events are waiting.
struct SpGame *sp_game_new(const struct SpStory *story, uint64_t seed);

// Picks up what `sp_game_save` gave, in a story that may have been edited since. Null if it cannot.
struct SpGame *sp_game_load(const struct SpStory *story, const char *save);

// Each thing that loading could not carry over, counted from 0. Null past the last.
const char *sp_game_lost(const struct SpGame *game, size_t index);

// The save, as text that lasts until the game next gives out text.
const char *sp_game_save(struct SpGame *game);

// Writes the save to a file, replacing it whole or not at all.
SpStatus sp_game_save_to(const struct SpGame *game, const char *path);

// Frees a game. Null is allowed.
void sp_game_free(struct SpGame *game);

// Takes an `SpInput`, and runs to the next pause. Read what happened with `sp_game_next`.
SpStatus sp_game_send(struct SpGame *game, uint32_t input, int32_t id, int32_t value);

// The next event, or null if there is none. It lasts until this is called again.
const struct SpEvent *sp_game_next(struct SpGame *game);

// The player's scene, or -1.
int32_t sp_game_scene(const struct SpGame *game);

// A variable's value or an item's count; a flag is 0 or 1. 0 for an unknown id.
int32_t sp_game_value(const struct SpGame *game, int32_t variable);

// Whether a heading or a label is seen.
bool sp_game_has_seen(const struct SpGame *game, int32_t mark);

// What a `Text` variable holds, which lasts until the game next gives out text.
const char *sp_game_text(struct SpGame *game, int32_t variable);

// Stores words in a `Text` variable.
SpStatus sp_game_set_text(struct SpGame *game, int32_t variable, const char *words);

// Fills `out` with how a body stands.
SpStatus sp_game_body(struct SpGame *game, int32_t body, struct SpBody *out);

// Starts the QTE that the game is waiting for. Null if it waits for something else. 100 is the usual ease.
struct SpQte *sp_qte_start(const struct SpGame *game,
                           uint64_t now,
                           uint32_t ease_percent,
                           bool wrong_key_fails);

// Takes an `SpQteInput` that happened at the instant `at`. `key` may be null for the mouse.
SpStatus sp_qte_input(struct SpQte *qte,
                      uint64_t at,
                      uint32_t input,
                      const char *key,
                      int32_t x,
                      int32_t y);

// Lets time pass. Once the QTE has ended, send the game `SUCCESS` or `FAILURE`.
struct SpQteProgress sp_qte_update(struct SpQte *qte, uint64_t now);

// Frees a QTE. Null is allowed.
void sp_qte_free(struct SpQte *qte);

// Loads and validates what `storyproof build` wrote. Null if it cannot.
struct SpStory *sp_story_load(const uint8_t *bytes, size_t length);

// Frees a story. Null is allowed.
void sp_story_free(struct SpStory *story);

// The id of the thing of an `SpTable` with this name as declared, or -1.
int32_t sp_story_find(const struct SpStory *story, uint32_t table, const char *name);

// The name of the thing of an `SpTable` with this id, which lasts as long as the story. Null past the last.
const char *sp_story_name(const struct SpStory *story,
                          uint32_t table,
                          int32_t id);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* STORYPROOF_H */
