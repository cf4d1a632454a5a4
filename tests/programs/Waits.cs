// Waits MODE: blocks in several ways, and prints the elapsed nanoseconds of each as KEY=NUMBER.
using System;
using System.Diagnostics;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

static class Waits
{
    const MethodImplOptions NoInlining = MethodImplOptions.NoInlining;
    public static Socket client, server;
    static readonly ReaderWriterLockSlim readerWriterLock = new ReaderWriterLockSlim();

    // The peer never sends.
    static void Connect()
    {
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        client = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        client.Connect(listener.LocalEndpoint);
        server = listener.AcceptSocket();
    }

    [MethodImpl(NoInlining)]
    static void ReadReply(int milliseconds)
    {
        client.ReceiveTimeout = milliseconds;
        try { client.Receive(new byte[1]); } catch (SocketException) { }
    }

    [MethodImpl(NoInlining)] static void Sleep(int milliseconds) { Thread.Sleep(milliseconds); }
    // Its stack has the same depth as that of Sleep.
    [MethodImpl(NoInlining)] static void SleepAgain(int milliseconds) { Thread.Sleep(milliseconds); }
    [MethodImpl(NoInlining)] static void WaitForSemaphore(int milliseconds) { new SemaphoreSlim(0).Wait(milliseconds); }
    [MethodImpl(NoInlining)] static void WaitForWriteLock(int milliseconds) { readerWriterLock.TryEnterWriteLock(milliseconds); }
    [MethodImpl(NoInlining)] static void WaitForResult(int milliseconds) { GC.KeepAlive(Task.Delay(milliseconds).ContinueWith(_ => "").Result); }

    [MethodImpl(NoInlining)]
    static void Compute(int milliseconds)
    {
        var clock = Stopwatch.StartNew();
        for (double value = 1; clock.ElapsedMilliseconds < milliseconds;)
            for (int i = 0; i < 20000; i++)
                value = Math.Sqrt(value + i);
    }

    static void Time(Action<int> action, int milliseconds)
    {
        var clock = Stopwatch.StartNew();
        action(milliseconds);
        Console.WriteLine(action.Method.Name + "=" + clock.Elapsed.Ticks * 100);
    }

    static void StartIdlePoolThreads()
    {
        ThreadPool.SetMinThreads(16, 16);
        Task.WaitAll(Enumerable.Range(0, 16).Select(_ => Task.Run(() => Thread.Sleep(5))).ToArray());
        Task.Delay(1).Wait();
    }

    static void Main(string[] args)
    {
        Connect();
        StartIdlePoolThreads();
        if (args[0] == "shares") {
            var reader = new Thread(readerWriterLock.EnterReadLock);
            reader.Start();
            reader.Join();
            Time(ReadReply, 400);
            Time(Sleep, 300);
            Time(SleepAgain, 200);
            Time(Compute, 300);
            Time(WaitForSemaphore, 200);
            Time(WaitForWriteLock, 200);
            Time(WaitForResult, 300);
        } else if (args[0] == "socket") {
            Time(ReadReply, 1000);
        } else {
            Console.WriteLine("ready");
            ReadReply(0);
        }
    }
}
