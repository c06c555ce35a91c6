//! The numbers of the commands that mean something to a story, named as the editor names them.
#![allow(missing_docs)]

pub const END: u32 = 0;
pub const TEXT: u32 = 101;
pub const CHOICES: u32 = 102;
pub const INPUT_NUMBER: u32 = 103;
pub const SELECT_ITEM: u32 = 104;
pub const SCROLLING_TEXT: u32 = 105;
pub const COMMENT: u32 = 108;
pub const SKIP: u32 = 109;
pub const IF: u32 = 111;
pub const LOOP: u32 = 112;
pub const BREAK: u32 = 113;
pub const EXIT: u32 = 115;
pub const COMMON_EVENT: u32 = 117;
pub const LABEL: u32 = 118;
pub const JUMP: u32 = 119;
pub const SWITCHES: u32 = 121;
pub const VARIABLES: u32 = 122;
pub const SELF_SWITCH: u32 = 123;
pub const GOLD: u32 = 125;
pub const ITEMS: u32 = 126;
pub const WEAPONS: u32 = 127;
pub const ARMORS: u32 = 128;
pub const PARTY_MEMBER: u32 = 129;
pub const MENU_ACCESS: u32 = 135;
pub const ENCOUNTERS: u32 = 136;
pub const TRANSFER: u32 = 201;
pub const PLACE_VEHICLE: u32 = 202;
pub const PLACE_EVENT: u32 = 203;
pub const SCROLL_MAP: u32 = 204;
pub const MOVE_ROUTE: u32 = 205;
pub const ANIMATION: u32 = 212;
pub const BALLOON: u32 = 213;
pub const ERASE_EVENT: u32 = 214;
pub const SHAKE: u32 = 225;
pub const WAIT: u32 = 230;
pub const SHOW_PICTURE: u32 = 231;
pub const MOVE_PICTURE: u32 = 232;
pub const ERASE_PICTURE: u32 = 235;
pub const PLAY_BGM: u32 = 241;
pub const PLAY_SE: u32 = 250;
pub const TILESET: u32 = 282;
pub const LOCATION_INFO: u32 = 285;
pub const BATTLE: u32 = 301;
pub const SHOP: u32 = 302;
pub const HP: u32 = 311;
pub const STATE: u32 = 313;
pub const LEVEL: u32 = 316;
pub const EQUIPMENT: u32 = 319;
pub const ABORT_BATTLE: u32 = 340;
pub const GAME_OVER: u32 = 353;
pub const TITLE: u32 = 354;
pub const SCRIPT: u32 = 355;
pub const PLUGIN: u32 = 356;
pub const MZ_PLUGIN: u32 = 357;
pub const TEXT_LINE: u32 = 401;
pub const WHEN: u32 = 402;
pub const WHEN_CANCEL: u32 = 403;
pub const CHOICES_END: u32 = 404;
pub const SCROLLING_LINE: u32 = 405;
pub const COMMENT_LINE: u32 = 408;
pub const ELSE: u32 = 411;
pub const IF_END: u32 = 412;
pub const REPEAT: u32 = 413;
pub const ROUTE_COPY: u32 = 505;
pub const IF_WIN: u32 = 601;
pub const IF_ESCAPE: u32 = 602;
pub const IF_LOSE: u32 = 603;
pub const BATTLE_END: u32 = 604;
pub const SHOP_ROW: u32 = 605;
pub const SCRIPT_LINE: u32 = 655;
pub const PLUGIN_COPY: u32 = 657;

/// Whether the rows after it, up to an [`END`], stand one level further in.
pub fn opens_block(code: u32) -> bool {
    matches!(code, SKIP | IF | LOOP | WHEN | WHEN_CANCEL | ELSE | IF_WIN | IF_ESCAPE | IF_LOSE)
}

/// Whether it only shows or sounds something, or changes what no story keeps: sound, pictures, the screen, stats.
pub fn leaves_the_story_alone(code: u32) -> bool {
    matches!(
        code,
        COMMENT | COMMENT_LINE | 124 | 132..=140 | PLACE_VEHICLE..=SCROLL_MAP | 206 | 211..=BALLOON | 216 | 217
            | 221..=SHAKE | WAIT..=236 | PLAY_BGM..=251 | 261 | 281..=284 | 303 | HP..=315 | 317..=326
            | 331..=342 | 351 | 352 | ROUTE_COPY | PLUGIN_COPY
    )
}
