// A program with an old and a new version, for "perfc diff" and the gate on calls.
// Checkout linear|quadratic|audited ITEMS [COUNTER_FILE]: with a file, it also polls another number of times in each run.
using System;
using System.IO;
using System.Runtime.CompilerServices;

class Cart {
#if EXTRA_LAMBDA
    public static Func<int> CreateUnusedLambda () => () => 0;
#endif
    public static object Sink;

    [MethodImpl (MethodImplOptions.NoInlining)]
    static bool Contains (int item) => item < 0;

    [MethodImpl (MethodImplOptions.NoInlining)]
    public static int Total (int itemCount, bool isQuadratic) {
        int total = 0;
        for (int item = 0; item < itemCount; item++)
            for (int other = 0; other < (isQuadratic ? item : 1); other++)
                total += Contains (other) ? 0 : 1;
        return total;
    }

    public static void Audit () {
        for (int item = 0; item < 2000; item++)
            Contains (item);
    }

    public static void Discount () {
        Func<int, int> halve = price => price / 2;
        for (int i = 0; i < 5000; i++)
            halve (i);
    }

    [MethodImpl (MethodImplOptions.NoInlining)]
    public static void Render (int count) {
        for (int i = 0; i < count; i++)
            Sink = new Cart [996];
    }
}

static class Checkout {
    static void Poll () {}

    static void Main (string [] args) {
        bool isQuadratic = args [0] == "quadratic";
        Cart.Total (int.Parse (args [1]), isQuadratic);
        Cart.Discount ();
        if (args [0] == "audited")
            Cart.Audit ();
        Cart.Render (isQuadratic ? 1000 : 100);
        if (args.Length < 3)
            return;
        File.AppendAllText (args [2], "x");
        for (long i = 20000 * new FileInfo (args [2]).Length; i > 0; i--)
            Poll ();
    }
}
