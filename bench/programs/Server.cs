// Server.exe SECONDS PROMOTED_KB LEAKED_KB: replaces PROMOTED_KB of a 40 MB session cache each second, and leaks LEAKED_KB.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

static class Server
{
    const int SessionCount = 40000, SessionBytes = 1000, ArrayHeaderBytes = 32, RequestsPerSession = 10;
    public static object Sink;

    static byte[] CreateSession () => new byte[SessionBytes - ArrayHeaderBytes];

    static void Main (string[] arguments)
    {
        int seconds = int.Parse (arguments[0]), promotedRate = int.Parse (arguments[1]), leakRate = int.Parse (arguments[2]);
        var sessions = new byte[SessionCount][];
        for (int i = 0; i < SessionCount; i++)
            sessions[i] = CreateSession ();
        var leaked = new LinkedList<byte[]> ();
        long replacedCount = 0;
        for (var clock = Stopwatch.StartNew (); clock.Elapsed.TotalSeconds < seconds; Thread.Sleep (20)) {
            double elapsed = clock.Elapsed.TotalSeconds;
            for (; replacedCount < elapsed * promotedRate; replacedCount++) {
                sessions[replacedCount % SessionCount] = CreateSession ();
                for (int i = 0; i < RequestsPerSession; i++)
                    Sink = CreateSession ();
            }
            while (leaked.Count < elapsed * leakRate)
                leaked.AddLast (CreateSession ());
        }
    }
}
