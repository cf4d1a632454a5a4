// Termination MODE [ARGUMENT...]: forces one collection, allocates 5 MB, then terminates in that way.
using System;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Termination
{
    [DllImport("libc")] static extern void _exit(int status);
    [DllImport("libc")] static extern void quick_exit(int status);
    [DllImport("libc")] static extern int raise(int signal);
    [DllImport("libc")] static extern int execvp(string file, string[] argv);
    [DllImport("libc")] static extern int execl(string path, string name, string argument, IntPtr end);
    [DllImport("__Internal")] static extern void mono_jit_parse_options(int argc, string[] argv);

    class BlockingFinalizer
    {
        ~BlockingFinalizer() => Thread.Sleep(Timeout.Infinite);
    }

    class ThrowingFinalizer
    {
        ~ThrowingFinalizer() => Fail("in a finalizer");
    }

    class UnprintableException : Exception
    {
        public override string ToString() => throw new NotSupportedException();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Fail(string message) => throw new InvalidOperationException(message);

    static void ThrowAndCatch()
    {
        try {
            throw new TimeoutException();
        } catch (TimeoutException) {
            GC.Collect();
        }
    }

    static void DeleteSegments()
    {
        foreach (string path in Directory.GetFiles(Environment.GetEnvironmentVariable("PERFC_DIR")))
            File.Delete(path);
    }

    static void Main(string[] args)
    {
        GC.Collect();
        GC.KeepAlive(new byte[5000000]);
        switch (args[0]) {
        case "_exit": _exit(int.Parse(args[1])); break;
        case "quick_exit": quick_exit(0); break;
        case "exit": Environment.Exit(int.Parse(args[1])); break;
        case "fatal-error": mono_jit_parse_options(1, new[] { "--unsupported" }); break;
        case "kill": raise(9); break;
        case "exec": execvp(args[1], args.Skip(1).Append(null).ToArray()); break;
        case "execl": execl("/bin/echo", "echo", args[1], IntPtr.Zero); break;
        case "failed-exec": execvp("/nonexistent", new[] { "nonexistent", null }); raise(9); break;
        case "throw": Fail(args[1]); break;
        case "throw-surrogate": Fail("a\ud800b\U0001F600"); break;
        case "throw-unprintable": throw new UnprintableException();
        case "throw-on-thread": new Thread(() => Fail(args[1])).Start(); Thread.Sleep(Timeout.Infinite); break;
        case "throw-in-pool": ThreadPool.QueueUserWorkItem(_ => Fail(args[1])); Thread.Sleep(Timeout.Infinite); break;
        case "throw-with-handler":
            AppDomain.CurrentDomain.UnhandledException += (sender, e) => ThrowAndCatch();
            Fail(args[1]);
            break;
        case "throw-in-shutdown": new ThrowingFinalizer(); break;
        case "hang-in-shutdown":
            for (int i = 0; i < 100; i++)
                new BlockingFinalizer();
            break;
        case "delete-segments": DeleteSegments(); break;
        case "wait": Console.WriteLine("ready"); Console.ReadLine(); break;
        }
    }
}
