/* Plays the opening of worlds/salt-bell: messages, a move route, a host command, a QTE, a shop and a save.
 * Usage: salt_bell FILE.story */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "storyproof.h"

#define REQUIRE(claim) ((claim) ? (void)0 : fail(#claim, __LINE__))

static void fail(const char *claim, int line) {
    fprintf(stderr, "line %d: `%s` does not hold (last error: %s)\n", line, claim, sp_last_error());
    exit(1);
}

/* Shows events, and goes on past messages, until the game waits for a decision. Says which. */
static SpEventKind present(SpGame *game) {
    SpEventKind last = SP_EVENT_KIND_GAME_OVER;
    for (const SpEvent *event; (event = sp_game_next(game));) {
        switch (last = event->kind) {
        case SP_EVENT_KIND_MESSAGE:
        case SP_EVENT_KIND_NARRATION:
        case SP_EVENT_KIND_HOST_COMMAND:
            printf("%s%s%s\n", event->name, *event->name ? ": " : "", event->text);
            REQUIRE(sp_game_send(game, SP_INPUT_CONTINUE, 0, 0) == SP_STATUS_OK);
            break;
        case SP_EVENT_KIND_MOVE:
            REQUIRE(event->items[0].kind == SP_ROUTE_STEP_STEP);
            printf("(%s walks %d tiles)\n", event->name, (int)event->items[0].b);
            break;
        case SP_EVENT_KIND_SHOP:
            for (size_t i = 0; i < event->item_count; i++) printf("  %s, %d\n", event->items[i].text, (int)event->items[i].a);
            break;
        default:
            break;
        }
    }
    return last;
}

static SpEventKind act(SpGame *game, SpInput input, int32_t id) {
    REQUIRE(sp_game_send(game, input, id, 0) == SP_STATUS_OK);
    return present(game);
}

/* A game would pass on real keys from its own loop. This one holds X, and then taps A, at 60 frames a second. */
static SpInput play_qte(const SpGame *game) {
    SpQte *qte = sp_qte_start(game, 0, 100, false);
    SpQteProgress progress = sp_qte_update(qte, 0);
    for (uint64_t now = 16; progress.verdict == SP_QTE_VERDICT_RUNNING; now += 16) {
        sp_qte_input(qte, now, SP_QTE_INPUT_KEY_DOWN, progress.step == 0 ? "X" : "A", 0, 0);
        progress = sp_qte_update(qte, now);
    }
    sp_qte_free(qte);
    return progress.verdict == SP_QTE_VERDICT_SUCCEEDED ? SP_INPUT_SUCCESS : SP_INPUT_FAILURE;
}

int main(int argc, char **argv) {
    static uint8_t bytes[1 << 20];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    REQUIRE(file);
    size_t length = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    REQUIRE(!sp_story_load(bytes, length - 1) && strstr(sp_last_error(), "rebuild it"));
    SpStory *story = sp_story_load(bytes, length);
    REQUIRE(story);
    int32_t market = sp_story_find(story, SP_TABLE_SCENE, "market"), gold = sp_story_find(story, SP_TABLE_VARIABLE, "gold");

    SpGame *game = sp_game_new(story, 1);
    REQUIRE(present(game) == SP_EVENT_KIND_ROAMING);
    act(game, SP_INPUT_WALK, market);
    act(game, SP_INPUT_WALK, sp_story_find(story, SP_TABLE_SCENE, "chapel"));
    REQUIRE(act(game, SP_INPUT_TALK, sp_story_find(story, SP_TABLE_BODY, "Clock")) == SP_EVENT_KIND_QTE);

    /* A save can be made at any pause. */
    SpGame *loaded = sp_game_load(story, sp_game_save(game));
    sp_game_free(game);
    game = loaded;
    REQUIRE(game && !sp_game_lost(game, 0) && present(game) == SP_EVENT_KIND_QTE);
    act(game, play_qte(game), 0);
    REQUIRE(sp_game_has_seen(game, sp_story_find(story, SP_TABLE_MARK, "Clock.mended")));

    act(game, SP_INPUT_WALK, market);
    SpBody chandler;
    int32_t chandler_id = sp_story_find(story, SP_TABLE_BODY, "Chandler"), lantern = sp_story_find(story, SP_TABLE_VARIABLE, "lantern");
    REQUIRE(sp_game_body(game, chandler_id, &chandler) == SP_STATUS_OK && chandler.scene == sp_game_scene(game));
    REQUIRE(act(game, SP_INPUT_TALK, chandler_id) == SP_EVENT_KIND_SHOP);
    REQUIRE(sp_game_send(game, SP_INPUT_BUY, lantern, 0) == SP_STATUS_REFUSED);
    REQUIRE(sp_game_send(game, SP_INPUT_STORE, gold, 20) == SP_STATUS_OK);
    act(game, SP_INPUT_BUY, lantern);
    REQUIRE(sp_game_value(game, gold) == 8);

    /* Mistakes come back as values. */
    REQUIRE(sp_game_send(NULL, SP_INPUT_LEAVE, 0, 0) == SP_STATUS_ERROR && sp_game_send(game, 999, 0, 0) == SP_STATUS_ERROR);
    REQUIRE(!sp_game_load(story, "Save(") && !sp_game_text(game, -1) && sp_story_find(story, 99, "x") == -1);

    sp_game_free(game);
    sp_story_free(story);
    return 0;
}
