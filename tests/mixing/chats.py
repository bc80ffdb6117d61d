from tests.prose import english


def talk(seed, turns=1, **fields):
    messages = [
        {"role": role, "content": english((seed, turn, role), 1)}
        for turn in range(turns)
        for role in ("user", "assistant")
    ]
    return {"id": f"talk{seed}", "messages": messages} | fields


def pair(seed):
    return {"id": f"pair{seed}"} | {side: english((seed, side), 1) for side in ("prompt", "chosen", "rejected")}


CALL = {
    "id": "call",
    "tools": [{"type": "function", "function": {"name": "tide", "parameters": {"type": "object"}}}],
    "messages": [
        {"role": "user", "content": "When is high water at the harbour?"},
        {
            "role": "assistant",
            "tool_calls": [{"type": "function", "function": {"name": "tide", "arguments": '{"day": 2}'}}],
        },
        {"role": "tool", "content": "At noon."},
        {"role": "assistant", "content": "High water is at noon tomorrow."},
    ],
}


def stock_chats(shop, kind="sft", length=1024):
    shop.deliver("chat", [*(talk(n, 1 + n % 3) for n in range(12)), CALL])
    shop.deliver("chat", [pair(n) for n in range(6)], "pairs.jsonl")
    shop.set("domains.chat.profile", "chat")
    shop.set("mixture", {"kind": kind, "sequence_length": length, "validation": 0})
    return shop
