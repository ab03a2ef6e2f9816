-- Follows the require() of one of sysbench's tests. It logs each transaction as pgbench -l does, and ends the run once
-- there is a file named "stop".
local ffi = require("ffi")

ffi.cdef([[
typedef struct { long seconds, microseconds; } pgjoust_time;
int gettimeofday(pgjoust_time *time, void *zone);
int access(const char *path, int mode);
]])

local STOP_CHECK_MICROSECONDS = 10000
local transaction, time = event, ffi.new("pgjoust_time")
local log, began
local count, tries, checked = 0, 0, 0

local function now()
   ffi.C.gettimeofday(time, nil)
   return tonumber(time.seconds) * 1e6 + tonumber(time.microseconds)
end

-- After an error that sysbench ignores, such as a deadlock, it calls this again. True ends the thread.
function event(thread)
   -- Drivers start one after another, so the time tells them apart. In a sandbox, their process ids do not.
   log = log or assert(io.open(string.format("txlog.%.0f.%d", now(), thread), "w"))
   began = tries == 0 and now() or began
   tries = tries + 1
   transaction(thread)

   local ended = now()

   count = count + 1
   log:write(string.format("%d %d %d 0 %d %d %d\n", thread, count, ended - began, tonumber(time.seconds),
                           tonumber(time.microseconds), tries - 1))
   tries = 0
   if ended - checked < STOP_CHECK_MICROSECONDS then
      return false
   end
   checked = ended
   return ffi.C.access("stop", 0) == 0 and log:close()
end
