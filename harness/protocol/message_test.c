#include <glib.h>

#include "harness/protocol/message.h"

static Buffer sample_frame(void)
{
    Message message = {0};
    Buffer frame = {0};

    message_add(&message, "arg", "one");
    message_add_bytes(&message, "data", "a\0b", 3);
    message_add(&message, "arg", "");
    message_add_int(&message, "offset", -5000000000LL);
    message_encode(&message, &frame);
    message_clear(&message);
    return frame;
}

static void test_arrives_byte_by_byte(void)
{
    Buffer frame = sample_frame(), in = {0};
    Message message = {0};
    Fault fault;

    for (size_t i = 0; i < frame.size; i++) {
        g_assert_cmpint(message_decode(&in, &message, &fault), ==, FRAME_INCOMPLETE);
        buffer_append(&in, frame.data + i, 1);
    }
    g_assert_cmpint(message_decode(&in, &message, &fault), ==, FRAME_OK);
    g_assert_cmpuint(in.size, ==, 0);
    g_assert_cmpuint(message_find(&message, "data", NULL)->value.size, ==, 3);
    g_assert_cmpstr(message_find(&message, "arg", message_find(&message, "arg", NULL))->value.data, ==, "");
    g_assert_cmpint(message_get_int(&message, "offset", 0), ==, -5000000000LL);
    g_assert_cmpint(message_get_int(&message, "arg", 7), ==, 7);
    message_clear(&message);
    buffer_clear(&frame);
    buffer_clear(&in);
}

static void test_damage_is_never_accepted(void)
{
    Buffer frame = sample_frame();
    Message message = {0};
    Fault fault;

    for (size_t i = 0; i < frame.size; i++) {
        frame.data[i] ^= 4;
        g_assert_cmpint(message_decode(&frame, &message, &fault), !=, FRAME_OK);
        frame.data[i] ^= 4;
    }
    frame.data[4] = 0x7f;
    g_assert_cmpint(message_decode(&frame, &message, &fault), ==, FRAME_BAD);
    g_assert_cmpstr(fault.text, ==, "a message is larger than the limit of 8 MiB");
    buffer_clear(&frame);
}

static void test_greeting_after_banner(void)
{
    static const char text[] = "Welcome\0 " PROTOCOL_GREETING "soon\nno newline" PROTOCOL_GREETING "12\nrest";
    Buffer in = {0};
    Fault fault;
    int version = 0;

    buffer_append(&in, text, sizeof text - 7);
    g_assert_cmpint(protocol_read_greeting(&in, &version, &fault), ==, FRAME_INCOMPLETE);
    buffer_append(&in, "2\nrest", 6);
    g_assert_cmpint(protocol_read_greeting(&in, &version, &fault), ==, FRAME_OK);
    g_assert_cmpint(version, ==, 12);
    g_assert_cmpstr(in.data, ==, "rest");
    buffer_clear(&in);
}

static void test_ids_name_no_other_folder(void)
{
    static const char *const bad[] = {NULL, "", "..", "a/b", "-rf", "a b"};

    g_assert_true(protocol_is_id("trial-3f-1"));
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        g_assert_false(protocol_is_id(bad[i]));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/message/byte-by-byte", test_arrives_byte_by_byte);
    g_test_add_func("/message/damage", test_damage_is_never_accepted);
    g_test_add_func("/message/greeting", test_greeting_after_banner);
    g_test_add_func("/message/ids", test_ids_name_no_other_folder);
    return g_test_run();
}
