/* The requests and results of the agent's jobs. Their structs, codecs and reference all come from here. */
#pragma once

#include "harness/protocol/record.h"

// clang-format off
typedef enum { SYSTEM_MAKE, SYSTEM_MESON } BuildSystem;
#define BuildSystem_NAMES "make meson"

typedef enum { LAYOUT_NONE, LAYOUT_PADDED, LAYOUT_SHUFFLED } Layout;
#define Layout_NAMES "none padded shuffled"

typedef enum { BUILT_CLEAN, BUILT_INCREMENTAL, BUILT_CACHED, BUILT_FAILED, BUILT_NEEDS_SOURCE } Built;
#define Built_NAMES "clean incremental cached failed needs-source"

typedef enum { MADE_FAILED, MADE_OK, MADE_CACHED } Made;
#define Made_NAMES "failed ok cached"

typedef enum { RUN_OK, RUN_ABORTED, RUN_HUNG, RUN_CRASHED, RUN_NOT_STARTED } RunStatus;
#define RunStatus_NAMES "ok aborted hung crashed not-started"

typedef enum { ROLE_PRIMARY, ROLE_STANDBY, ROLE_SUBSCRIBER, ROLE_REMOTE } InstanceRole;
#define InstanceRole_NAMES "primary standby subscriber remote"

typedef enum { CACHED_BY_OS, CACHED_IN_BUFFERS, CACHED_NOWHERE } Cached;
#define Cached_NAMES "os buffers none"

typedef enum {
    LIST_OPENING, LIST_BEFORE, LIST_TIMED, LIST_EXPLAINED, LIST_COUNTERS, LIST_SIZES, LIST_TABLES, LIST_TIES, LIST_CLOSING
} ActionList;
#define ActionList_NAMES "opening before timed explained counters sizes tables ties closing"

typedef enum {
    VERB_STATEMENT, VERB_SQL, VERB_ASK, VERB_PLAN, VERB_RESET, VERB_REPLICA, VERB_PROGRAM, VERB_CLIENT, VERB_CRASH,
    VERB_START, VERB_LIST, VERB_AWAIT, VERB_READ, VERB_WIDEN, VERB_BREAK_TIES
} ActionVerb;
#define ActionVerb_NAMES "statement sql ask plan reset replica program client crash start list await read widen break-ties"

/* How much of a trial's results is described. Each includes those before it. */
typedef enum { SCRUTINY_NONE, SCRUTINY_RESULTS, SCRUTINY_TABLES, SCRUTINY_FULL } Scrutiny;
#define Scrutiny_NAMES "none results tables full"

typedef enum { FROM_STATEMENT, FROM_PROGRAM, FROM_TABLE, FROM_REPLICA } AnswerSource;
#define AnswerSource_NAMES "statement program table replica"

typedef enum { FORM_FIRST, FORM_LATER, FORM_WIDENED, FORM_ASCENDING, FORM_DESCENDING, N_FORMS } AnswerForm;
#define AnswerForm_NAMES "first later widened ascending descending"

typedef enum { QUERY_SIMPLE, QUERY_EXTENDED, QUERY_PREPARED } QueryProtocol;
#define QueryProtocol_NAMES "simple extended prepared"

typedef enum { SESSION_CLEAN, SESSION_NEW, SESSION_SAME } SessionUse;
#define SessionUse_NAMES "clean new same"

typedef enum { PLAYED_SKIPPED, PLAYED_OK, PLAYED_ERROR, PLAYED_FATAL } Played;
#define Played_NAMES "skipped ok error fatal"

#define JOB_OPTIONS(F, S) \
    F(S, FLAG, sandboxed, , "the variant's programs run in sandboxes") \
    F(S, NUMBER, memory_limit, , "of one sandbox, in bytes, in place of the default") \
    F(S, NUMBER, disk_limit, , "the same") \
    F(S, NUMBER, process_limit, , "the same, as a count") \
    F(S, NUMBER, step_timeout, , "a step of a build or of making data has hung if it does nothing for so many seconds") \
    F(S, NUMBER, step_limit, , "or if it takes so many in all")

#define HANG(F, S) \
    F(S, TEXT, hung, , "how a step has hung, such as \"did nothing for 60 s\"") \
    F(S, FLAG, overtime, , "it was the step's limit that had passed")

#define BUILD_REQUEST(F, S) \
    F(S, TEXT, installed, , "a prefix that is built already; then only the extensions are built") \
    F(S, TEXTS, inquiry, , "a command to run where a build would; then no other field counts") \
    F(S, TEXT, realm, , "of a sandboxed build") \
    F(S, FLAG, keeps, , "the source is the realm's own, and may change its warm tree and its ccache") \
    F(S, TEXT, tree, , "the git tree to build") \
    F(S, TEXT, base, , "the git tree that the host keeps whole") \
    F(S, CHOICE, system, BuildSystem, "") \
    F(S, TEXT, cc, , "the compiler") \
    F(S, TEXT, cflags, , "") \
    F(S, TEXTS, options, , "for configure or Meson") \
    F(S, TEXT, libraries, , "the versions of those that the options turn on; part of the key") \
    F(S, TEXTS, extensions, , "the hash of each") \
    F(S, TEXT, extension_folder, , "with `installed`: where in its archive the first has its makefile") \
    F(S, FLAG, check, , "the regression tests must pass") \
    F(S, CHOICE, layout, Layout, "how blocks may link the server anew") \
    F(S, FLAG, coverage, , "the install keeps the compiler's notes on lines") \
    F(S, FLAG, contents, , "the result is to have `macros` and `objects`, which are large") \
    F(S, TEXT, salt, , "is part of the key, so that the build does not come from the cache") \
    F(S, TEXT, base_blob, , "an archive of the base") \
    F(S, TEXT, overlay_blob, , "an archive of the files that differ from the base") \
    F(S, TEXTS, deleted, , "the files that only the base has") \
    F(S, TEXTS, extension_blobs, , "an archive of each extension") \
    F(S, TEXT, key, , "the build's key; only from the agent to its copy in a sandbox")

#define BUILD_RESULT(F, S) \
    F(S, STATUS, status, Built, "") \
    F(S, FLAG, need_base, , "the next request needs a `base_blob`, besides the overlay") \
    F(S, FLAG, warm, , "with `needs-source`: the host has a tree that was built with these options") \
    F(S, TEXT, key, , "names the install") \
    F(S, TEXT, tree_name, , "of the folder in which it was built") \
    F(S, TEXT, compiler, , "its version") \
    F(S, TEXT, binary_sha256, , "of the server") \
    F(S, TEXT, rest_sha256, , "of the other installed files") \
    F(S, TEXT, install_sha256, , "of both") \
    F(S, TEXT, pg_config, , "what that prints") \
    F(S, TEXT, macros, , "that are defined after `c.h`, a line each, with the value if that may be a number") \
    F(S, TEXT, objects, , "the path of each object file among the products, a line each") \
    F(S, TEXT, answer, , "what the `inquiry` has printed") \
    F(S, NUMBER, compiled, , "object files") \
    F(S, TEXT, step, , "that has failed") \
    F(S, TEXT, first_error, , "in its log") \
    F(S, INLINE, hang, Hang, "") \
    F(S, TEXT, log, , "the log's path; from a sandbox to the agent, its text") \
    F(S, FLAG, over_previous, , "from a sandbox to the agent: the files that were not sent are the previous install's")

#define SERVER_REQUEST(F, S) \
    F(S, TEXT, server, , "the key of the build whose server runs") \
    F(S, TEXT, client, , "the key of the build whose pgbench and psql run") \
    F(S, TEXT, data, , "the key of the data set") \
    F(S, TEXTS, settings, , "each as `name=value`") \
    F(S, TEXTS, known_settings, , "go before those, each only if the data's `postgresql.conf` mentions it") \
    F(S, FLAG, counted, , "the server runs under callgrind, and so does a timed program") \
    F(S, NUMBER, connections, , "`max_connections`, which raises the limit on processes") \
    F(S, TEXTS, server_prefix, , "a command before the server's, such as taskset") \
    F(S, TEXTS, driver_prefix, , "the same for clients") \
    F(S, TEXTS, client_env, , "variables for clients, each as `NAME=value`") \
    F(S, TEXT, listen, , "an address on which the server takes TCP connections") \
    F(S, FLAG, covered, , "the server is a coverage build, and the runs of its lines are counted") \
    F(S, NUMBER, limit, , "the seconds after which an action has hung, or a driver that does not stop") \
    F(S, NUMBER, total_limit, , "if not 0, any action has hung so many seconds after the server's first start")

#define LOGS(F, S) \
    F(S, TEXT, step, , "the last one that was begun") \
    F(S, TEXT, output, , "the end of that step's standard output") \
    F(S, TEXT, errors, , "the end of its standard error") \
    F(S, TEXT, server_log, , "the end of it") \
    F(S, TEXT, replica_log, , "the same")

#define DATA_REQUEST(F, S) \
    F(S, INLINE, common, ServerRequest, "") \
    F(S, TEXT, experiment, , "which alone the data serves, if the set-up reads what cannot be told from its text") \
    F(S, TEXTS, initdb_options, , "") \
    F(S, NUMBER, scale, , "of pgbench's tables") \
    F(S, TEXTS, loader, , "a driver and the arguments with which it makes its own tables") \
    F(S, TEXT, setup, , "a script for psql") \
    F(S, TEXTS, inputs, , "the uploads that it finds as `input-1` and so on") \
    F(S, TEXTS, variables, , "for that, each as `name=value`") \
    F(S, TEXT, after_setup, , "a script that follows it in the same session, and may write `after_setup.out`") \
    F(S, FLAG, vacuum, , "`VACUUM (ANALYZE)` comes last")

#define DATA_RESULT(F, S) \
    F(S, STATUS, status, Made, "") \
    F(S, NUMBER, data_mb, , "the size of one copy") \
    F(S, NUMBER, room_mb, , "on the disk, for copies") \
    F(S, TEXT, after_setup, , "what that script wrote when the data was made") \
    F(S, FLAG, crashed, , "the server has") \
    F(S, INLINE, hang, Hang, "") \
    F(S, INLINE, logs, Logs, "")

#define INSTANCE_REQUEST(F, S) \
    F(S, CHOICE, role, InstanceRole, "a remote one is another host's server, and is neither restored nor started") \
    F(S, TEXTS, settings, , "after those of its side")

#define DRIVER_REQUEST(F, S) \
    F(S, TEXTS, command, , "the program and its arguments") \
    F(S, NUMBER, clients, , "of a loop: how many connect") \
    F(S, FLAG, pinned, , "of a loop: it and its backends keep to one CPU") \
    F(S, NUMBER, cpu, , "which one, counted among those that the agent may use") \
    F(S, FLAG, warms_up, , "of self-timed work: it runs in the warm-up, and not in the measurement") \
    F(S, FLAG, background, , "of self-timed work: it runs beside the one that is measured")

#define ACTION_REQUEST(F, S) \
    F(S, CHOICE, list, ActionList, "when it is played") \
    F(S, CHOICE, verb, ActionVerb, "`measure/actions.h` explains each") \
    F(S, TEXTS, words, , "the SQL, or a program and its arguments") \
    F(S, TEXT, input, , "the upload that has the rows for a `COPY FROM STDIN`") \
    F(S, NUMBER, answer, , "the number, from 1, under which its result is described; 0 if it is not") \
    F(S, FLAG, deducted, , "its instructions are taken off those of the timed actions that follow")

#define CANDIDATE_REQUEST(F, S) \
    F(S, CHOICE, session, SessionUse, "`clean` discards what the last one has left in the session, and `new` connects again") \
    F(S, TEXT, opening, , "SQL that is played first") \
    F(S, TEXTS, reset, , "SQL before each execution") \
    F(S, TEXTS, statements, , "one execution") \
    F(S, TEXT, input, , "the rows for a `COPY FROM STDIN`") \
    F(S, FLAG, warmed, , "the second execution is counted, and not the first") \
    F(S, FLAG, uncounted, , "it only prepares for those that follow") \
    F(S, FLAG, asks, , "its rows are wanted") \
    F(S, NUMBER, family, , "a line lists only the best of those that have one number")

#define SURVEY_REQUEST(F, S) \
    F(S, RECORDS, candidates, CandidateRequest, "for the work of that name") \
    F(S, TEXTS, files, , "if `covered`: the sources whose lines are wanted; none means all") \
    F(S, FLAG, with_code, , "lines that have code and did not run are listed too") \
    F(S, NUMBER, per_line, , "how many candidates a line lists at most") \
    F(S, TEXTS, changed_functions, , "if `counted`: those whose cost is a candidate's `inside`") \
    F(S, TEXTS, calling_functions, , "those whose cost is added for `around`")

#define SIDE_REQUEST(F, S) \
    F(S, NUMBER, label, , "comes back in the result") \
    F(S, INLINE, common, ServerRequest, "") \
    F(S, RECORDS, instances, InstanceRequest, "the primary, and then any replica") \
    F(S, CHOICE, cached, Cached, "where the data is when the server starts") \
    F(S, CHOICE, layout, Layout, "how the server is linked anew, by the block's seed") \
    F(S, NUMBER, link_limit, , "the seconds after which a padded link is given up") \
    F(S, NUMBER, spare_wal_mb, , "of zeroed segments") \
    F(S, TEXTS, scripts, , "which drivers find as `script-1.sql` and so on") \
    F(S, TEXT, work, , "`loop`, `self-timed`, `served`, `executions` or `candidates`") \
    F(S, INLINE, survey, SurveyRequest, "") \
    F(S, RECORDS, drivers, DriverRequest, "") \
    F(S, FLAG, ends_on_alarm, , "a loop's driver ends on SIGALRM; otherwise when it finds the file `stop`") \
    F(S, RECORDS, actions, ActionRequest, "") \
    F(S, CHOICE, protocol, QueryProtocol, "for the verb `statement`") \
    F(S, NUMBER, executions, , "in the measurement; 0 for as many as its time holds") \
    F(S, NUMBER, warmup_executions, , "the same for the warm-up") \
    F(S, CHOICE, scrutiny, Scrutiny, "`tables` also plays the list `tables`, and `full` the list `ties`") \
    F(S, FLAG, sliced, , "a turn may end within an execution") \
    F(S, FLAG, pinned, , "the agent and the session's backend keep to one CPU") \
    F(S, NUMBER, cpu, , "which one") \
    F(S, TEXT, settings_sql, , "reads back the server's settings") \
    F(S, FLAG, probed, , "wait events are sampled, and the use of CPU and disk is added up") \
    F(S, TEXT, snapshot_sql, , "for that: reads counters, before and after") \
    F(S, TEXT, sample_sql, , "for that: prints its backend's id, and then takes one sample") \
    F(S, TEXTS, counters, , "the events to count, of those that the host has, such as `cycles`") \
    F(S, FLAG, with_call_graph, , "if `counted`: the result is to have one") \
    F(S, FLAG, traced, , "the result is to have `trace`") \
    F(S, FLAG, profiled, , "perf records the server") \
    F(S, NUMBER, profile_hz, , "") \
    F(S, NUMBER, profile_samples, , "after so many, the recording ends")

#define ROW_REQUEST(F, S) \
    F(S, NUMBER, turn_ms, , "in place of the block's") \
    F(S, NUMBER, warmup_ms, , "the same") \
    F(S, NUMBER, measure_ms, , "the same")

#define BLOCK_REQUEST(F, S) \
    F(S, TEXTS, steps, , "played in order, each on every side that has not failed") \
    F(S, NUMBER, seed, , "for the order of turns, and for layouts") \
    F(S, NUMBER, turn_ms, , "") \
    F(S, NUMBER, warmup_ms, , "each side's own time") \
    F(S, NUMBER, measure_ms, , "the same") \
    F(S, NUMBER, sample_ms, , "of a side's own time, between two samples") \
    F(S, NUMBER, slices, , "how many parts a loop's counts are given in") \
    F(S, NUMBER, at_once, , "if not 0, the sides take no turns: each plays by itself, and so many at a time") \
    F(S, RECORDS, later_rows, RowRequest, "each has as many of the sides as the first, and takes over their servers") \
    F(S, RECORDS, sides, SideRequest, "")

#define LOOP_RESULT(F, S) \
    F(S, NUMBER, measured_us, , "the length of its turns") \
    F(S, NUMBER, transactions, , "good ones that ended in those") \
    F(S, NUMBER, failed, , "") \
    F(S, NUMBER, retried, , "") \
    F(S, NUMBER, retries, , "of all those together") \
    F(S, NUMBER, slice_us, , "") \
    F(S, TEXT, slices, , "the transactions in each, a line each") \
    F(S, TEXT, turns, , "a line for each turn, or for each run of them: its microseconds and its transactions")

#define TURNS_RESULT(F, S) \
    F(S, NUMBER, count, , "of the measured turns") \
    F(S, NUMBER, own_us, , "their length") \
    F(S, NUMBER, at_disk, , "those at whose end a session waited for the disk") \
    F(S, NUMBER, excused_us, , "left out of their length: some sessions had finished, and the others slept") \
    F(S, NUMBER, longest_sleep_us, , "the most by which sleeping sessions made one turn longer") \
    F(S, NUMBER, overrun_us, , "that sessions computed for more than a turn too long, or stopped processes had the disk") \
    F(S, NUMBER, longest_overrun_us, , "") \
    F(S, NUMBER, background_cpu_us, , "of the primary's background processes") \
    F(S, FLAG, blind, , "the host does not show what a process waits for")

#define EXECUTION_RESULT(F, S) \
    F(S, NUMBER, ns, , "its timed part") \
    F(S, NUMBER, rows, , "returned or changed") \
    F(S, NUMBER, bytes, , "that the server sent") \
    F(S, TEXT, plan, , "") \
    F(S, TEXT, before, , "what the lists `before` and `counters` have asked for") \
    F(S, TEXT, after, , "the counters again") \
    F(S, TEXT, sizes, , "what that list has asked for") \
    F(S, NUMBER, backend_kb, , "the peak of its private memory") \
    F(S, NUMBER, program_kb, , "the peak of a program's memory")

#define ANSWER_RESULT(F, S) \
    F(S, CHOICE, source, AnswerSource, "") \
    F(S, NUMBER, number, , "of the statement or the program") \
    F(S, TEXT, table, , "its name") \
    F(S, CHOICE, form, AnswerForm, "`later` is sent only if an execution differed from the first") \
    F(S, FLAG, unread, , "it was too large or failed, so at most `rows` is known") \
    F(S, FLAG, partial, , "of a large table: only the rows that the trial wrote") \
    F(S, FLAG, numbered, , "of a table: a sequence may have numbered its rows in their order of arrival") \
    F(S, FLAG, unchanged, , "of a table: the work left it alone; sent only with full scrutiny") \
    F(S, FLAG, resized, , "of a table: the work inserted more rows than it deleted, or fewer") \
    F(S, FLAG, binary, , "of a program's output: it is not text") \
    F(S, NUMBER, rows, , "returned or changed, or lines") \
    F(S, TEXT, types, , "the columns' OIDs, with 0 for a type that is not built in") \
    F(S, NUMBER, set, , "a digest of the rows without their floats, in any order") \
    F(S, NUMBER, order, , "a digest of the columns that can be sorted, without floats, in the rows' order") \
    F(S, TEXT, columns, , "a digest of each column's values, in any order") \
    F(S, NUMBER, floats, , "how many values are floats") \
    F(S, NUMBER, float_digits, , "a digest of their text, in any order") \
    F(S, NUMBER, float_set, , "a weighted sum of their logarithms, which a last digit hardly moves") \
    F(S, NUMBER, float_coarse, , "the same, but values near zero count as zero") \
    F(S, NUMBER, float_order, , "the same as `float_coarse`, with weights that go by the rows' places") \
    F(S, FLAG, misplaced, , "no way of breaking the ORDER BY's ties gives these rows in this order") \
    F(S, TEXT, text, , "the first rows, as `psql -A` prints them") \
    F(S, FLAG, cut_short, , "that is not all of them") \
    F(S, TEXT, sketch, , "of all rows; see `protocol/sketch.h`")

#define ANSWERS_RESULT(F, S) \
    F(S, CHOICE, scrutiny, Scrutiny, "") \
    F(S, NUMBER, executions, , "in the warm-up and the measurement together") \
    F(S, RECORDS, answers, AnswerResult, "")

#define ACTION_FAILURE(F, S) \
    F(S, NUMBER, action, , "its place among the side's actions") \
    F(S, TEXT, severity, , "of the server's error, if there is one") \
    F(S, TEXT, message, , "") \
    F(S, TEXT, detail, , "") \
    F(S, TEXT, hint, , "") \
    F(S, TEXT, context, , "") \
    F(S, NUMBER, position, , "in the statement, in characters from 1")

#define USAGE_RESULT(F, S) \
    F(S, NUMBER, wall_us, , "the length of the side's turns") \
    F(S, NUMBER, server_cpu_us, , "0 if the host cannot tell") \
    F(S, NUMBER, server_system_us, , "the part of that in the kernel") \
    F(S, NUMBER, server_read_bytes, , "from the disk") \
    F(S, NUMBER, replica_cpu_us, , "") \
    F(S, FLAG, has_host, , "the host tells the rest") \
    F(S, NUMBER, host_total_us, , "of all CPUs, within those turns") \
    F(S, NUMBER, host_busy_us, , "") \
    F(S, NUMBER, host_steal_us, , "") \
    F(S, NUMBER, host_switches, , "")

#define PROBE_RESULT(F, S) \
    F(S, TEXT, name, , "under which it is stored with the trial") \
    F(S, NUMBER, value, , "")

#define CANDIDATE_RESULT(F, S) \
    F(S, CHOICE, outcome, Played, "`fatal` has crashed or hung the server, and `skipped` came after the time was over") \
    F(S, NUMBER, total, , "its instructions, or the runs of all its lines") \
    F(S, NUMBER, inside, , "the instructions of the changed functions, with their callees") \
    F(S, NUMBER, around, , "the same for those and the calling functions") \
    F(S, TEXT, text, , "its rows, if it `asks`, with tabs between the columns; or its error")

#define SIDE_RESULT(F, S) \
    F(S, NUMBER, label, , "") \
    F(S, STATUS, status, RunStatus, "") \
    F(S, INLINE, logs, Logs, "") \
    F(S, RECORD, failure, ActionFailure, "if an action has failed") \
    F(S, RECORD, turns, TurnsResult, "if there were other sides") \
    F(S, RECORD, loop, LoopResult, "of a loop") \
    F(S, TEXT, latencies, , "a sample, in microseconds, a line each") \
    F(S, NUMBER, driver_cpu_us, , "") \
    F(S, TEXT, background, , "what the background driver has printed") \
    F(S, NUMBER, background_cpu_us, , "") \
    F(S, NUMBER, executions, , "that were measured") \
    F(S, NUMBER, executed_ns, , "their timed parts") \
    F(S, NUMBER, cycle_ns, , "the mean time from one's start to the next one's, with any other side's turns") \
    F(S, NUMBER, warmups, , "executions in the warm-up") \
    F(S, NUMBER, warmup_cycle_ns, , "as `cycle_ns`, for those") \
    F(S, FLAG, writes, , "an execution has used a transaction id, or has untimed work before it") \
    F(S, NUMBER, explained, , "executions under `EXPLAIN`") \
    F(S, NUMBER, planning_ns, , "as it reports for those") \
    F(S, NUMBER, executing_ns, , "the same") \
    F(S, RECORD, first, ExecutionResult, "the server's first execution, unless that was measured") \
    F(S, RECORD, counted, ExecutionResult, "the first that was measured") \
    F(S, RECORD, answers, AnswersResult, "unless `scrutiny` is `none`") \
    F(S, TEXT, settings, , "what `settings_sql` has printed") \
    F(S, TEXT, before, , "what `snapshot_sql` has printed") \
    F(S, TEXT, after, , "the same") \
    F(S, TEXT, samples, , "what `sample_sql` has printed") \
    F(S, NUMBER, sampler_cpu_us, , "of its psql") \
    F(S, NUMBER, sampler_backend_cpu_us, , "of its backend, which is part of the server's") \
    F(S, RECORD, usage, UsageResult, "") \
    F(S, NUMBER, instructions, , "of all measured executions") \
    F(S, TEXT, call_graph, , "of those; see `protocol/call_graph.h`") \
    F(S, TEXT, count_error, , "why they could not be counted") \
    F(S, RECORDS, candidates, CandidateResult, "") \
    F(S, TEXT, lines, , "if `covered`: how often each ran; see `agent/lines/table.h`") \
    F(S, NUMBER, lines_us, , "the time that those counts cover, unless they are of candidates") \
    F(S, TEXT, trace, , "what the timed actions of the quickest measured execution have asked for") \
    F(S, TEXT, profile, , "folded stacks") \
    F(S, TEXT, profile_error, , "why there are none") \
    F(S, RECORDS, probes, ProbeResult, "figures that need no reading")

#define BLOCK_RESULT(F, S) \
    F(S, NUMBER, elapsed_ms, , "") \
    F(S, TEXT, step_times, , "a line for each step") \
    F(S, RECORDS, sides, SideResult, "a block that has grown long or large leaves out its last rows")

#define CLEAN_REQUEST(F, S) \
    F(S, NUMBER, limit_mb, , "for the agent's folder") \
    F(S, TEXTS, spent_data, , "data sets that will not be asked for again, and go whatever the limit")

#define CLEAN_RESULT(F, S) \
    F(S, NUMBER, before_bytes, , "") \
    F(S, NUMBER, after_bytes, , "")

/* Each record comes after those that it holds. */
#define JOB_RECORDS(R) \
    R(JobOptions, JOB_OPTIONS, "Part of every job's request.") \
    R(Hang, HANG, "Part of a result.") \
    R(Logs, LOGS, "Part of a result.") \
    R(ServerRequest, SERVER_REQUEST, "Part of a request.") \
    R(BuildRequest, BUILD_REQUEST, "The job `build`. Without archives it builds nothing, and says what it lacks.") \
    R(BuildResult, BUILD_RESULT, "") \
    R(DataRequest, DATA_REQUEST, "The job `data` runs initdb and a workload's set-up.") \
    R(DataResult, DATA_RESULT, "") \
    R(InstanceRequest, INSTANCE_REQUEST, "A server with its own copy of the data.") \
    R(DriverRequest, DRIVER_REQUEST, "A program that puts load on the primary.") \
    R(ActionRequest, ACTION_REQUEST, "One thing to do in or around an execution.") \
    R(CandidateRequest, CANDIDATE_REQUEST, "A statement that is tried once, among many in one session.") \
    R(SurveyRequest, SURVEY_REQUEST, "Part of a side that counts lines or candidates.") \
    R(SideRequest, SIDE_REQUEST, "One variant's trial in a block.") \
    R(RowRequest, ROW_REQUEST, "A query of a suite that follows another in one block.") \
    R(BlockRequest, BLOCK_REQUEST, "The job `block`, which is the only one that measures.") \
    R(LoopResult, LOOP_RESULT, "") \
    R(TurnsResult, TURNS_RESULT, "How well a side kept to its turns.") \
    R(ExecutionResult, EXECUTION_RESULT, "One execution that is described.") \
    R(AnswerResult, ANSWER_RESULT, "The rows of a statement or a table, or a program's output, in a few numbers.") \
    R(AnswersResult, ANSWERS_RESULT, "What variants are compared by, besides their speed.") \
    R(ActionFailure, ACTION_FAILURE, "") \
    R(UsageResult, USAGE_RESULT, "") \
    R(ProbeResult, PROBE_RESULT, "") \
    R(CandidateResult, CANDIDATE_RESULT, "") \
    R(SideResult, SIDE_RESULT, "") \
    R(BlockResult, BLOCK_RESULT, "") \
    R(CleanRequest, CLEAN_REQUEST, "The job `clean` trims the cache.") \
    R(CleanResult, CLEAN_RESULT, "")

JOB_RECORDS(RECORD_DECLARE)

typedef enum { JOB_BUILD, JOB_DATA, JOB_BLOCK, JOB_CLEAN, N_JOB_KINDS } JobKind;
// clang-format on

/*
 * In an AnswerResult's sums of floats, a value that is off by what counts as its last digits moves the sum by this much
 * at most. That is about the tenth digit of a float8, and the fifth of a float4.
 */
#define PROTOCOL_FLOAT_SLACK (64LL << 15)

/* The probes of a counted side have the instructions of its first executions: this prefix, and a number from 1. */
#define PROTOCOL_COUNT "instructions:"
#define PROTOCOL_MOST_COUNTS 8

/* The name of each of a set-up's `inputs`: this prefix, and a number from 1. */
#define PROTOCOL_INPUT "input-"

/* A line's list of candidates has at most so many. */
#define PROTOCOL_MOST_PER_LINE 8

/* The probes that have the sum of each of a side's `counters` start with this. */
#define PROTOCOL_COUNTER "counter:"

/* The notes with which served work waits for a signal. The first is followed by the server's port. */
#define PROTOCOL_SERVING "serving "
#define PROTOCOL_WATCHING "watching"

typedef struct {
    const char *name;
    const RecordSpec *request, *result;
    bool runs_variants; /* it runs their programs, or reads what those have written, and so may need a sandbox */
} JobSpec;

extern const JobSpec job_specs[N_JOB_KINDS];

/* All records, until a NULL. */
extern const RecordSpec *const job_records[];
