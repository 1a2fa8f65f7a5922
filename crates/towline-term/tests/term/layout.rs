use towline_term::{Anchor, Layout, TextOptions};

fn laid_out(text: &str, options: TextOptions) -> Vec<String> {
    Layout::new(text, options).rows()
}

fn plain(text: &str) -> Vec<String> {
    laid_out(text, TextOptions::default())
}

#[test]
fn every_line_end_and_a_byte_order_mark_read_as_the_clean_text() {
    for text in [
        "a\n\nb",
        "a\n\nb\n",
        "\u{feff}a\r\n\r\nb\r\n",
        "a\r\rb\r",
        "a \n\t\nb\n\x1b[m",
    ] {
        assert_eq!(plain(text), ["a", "", "b"], "{text:?}");
    }
}

#[test]
fn tabs_go_to_tab_stops_counted_in_columns() {
    assert_eq!(
        plain("a\tb\nabcd\te\n猫\t\tf"),
        ["a   b", "abcd    e", "猫      f"]
    );
    assert_eq!(
        laid_out("a\tb", TextOptions::default().tab_width(8)),
        ["a       b"]
    );
}

#[test]
fn escape_sequences_and_control_codes_leave_only_their_text() {
    for text in [
        "\x1b[1;31mhi\x1b[0m\x1b[2J",
        "\x1b]0;title\x07hi",
        "\x1b]8;;file:///a\x1b\\hi\x1b]8;;\x1b\\",
        "\x1bPq#0\x1b\\\x1b(Bhi\x1bc",
        "h\0\x07\x7f\u{9b}\u{202e}i",
        "h\x08h_\x08i",
        "hi\x1b",
    ] {
        assert_eq!(plain(text), ["hi"], "{text:?}");
    }
    assert_eq!(plain("a\x1b]0;no end\nb"), ["a", "b"]);
}

#[test]
fn a_grapheme_cluster_is_one_or_two_columns() {
    for (text, columns) in [
        ("e\u{301}", 1),
        ("猫", 2),
        ("👩‍👩‍👧‍👦", 2),
        ("🇳🇴", 2),
        ("❤\u{fe0f}", 2),
    ] {
        let layout = Layout::new(text, TextOptions::default());
        assert_eq!(
            (layout.size(), layout.rows()),
            ((columns, 1), vec![text.into()])
        );
    }
}

#[test]
fn each_anchor_places_a_small_text_and_keeps_its_own_part_of_a_large_one() {
    let names = ["nw", "n", "ne", "w", "c", "e", "sw", "s", "SE"];
    for (i, (name, kept)) in names.into_iter().zip("abcdefghi".chars()).enumerate() {
        let options = TextOptions::default().anchor(name.parse().unwrap());
        let mut expected = vec![String::new(); 3];
        expected[i / 3] = " ".repeat(i % 3) + "x";
        assert_eq!(
            laid_out("x", options.width(3).height(3)),
            expected,
            "{name}"
        );

        let cropped = Layout::new("abc\ndef\nghi", options.within(1, 1));
        assert_eq!((cropped.rows(), cropped.cropped()), (vec![kept.into()], 8));
        assert_eq!(cropped.text_size(), (3, 3));
    }
}

#[test]
fn a_crop_never_keeps_half_a_wide_character() {
    let narrow = TextOptions::default().width(3);
    assert_eq!(laid_out("猫犬", narrow), ["猫"]);
    assert_eq!(laid_out("猫犬", narrow.anchor(Anchor::East)), [" 犬"]);
}

#[test]
fn wrapping_loses_no_character_and_adds_no_blank_row() {
    let wrapped = |text| laid_out(text, TextOptions::default().width(3).wrap(true));
    assert_eq!(wrapped("abcdefg\nhij\nk"), ["abc", "def", "g", "hij", "k"]);
    assert_eq!(wrapped("ab猫c"), ["ab", "猫c"]);
    assert_eq!(wrapped("abc d"), ["abc", " d"]);
    assert_eq!(wrapped("a          b     "), ["a", "b"]);
}

#[test]
fn direction_marks_stay_in_the_text() {
    for text in ["a\u{200f}b", "\u{200e}ab", "a \u{200f}b\u{61c}"] {
        assert_eq!(plain(text), [text]);
    }
}
