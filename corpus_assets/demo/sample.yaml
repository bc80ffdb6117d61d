# Each key is a file of the demo. A list is JSONL, in which `times` repeats the text and a bare string is a raw line.
data/town_news/2026-03-01.jsonl:
  - id: bridge
    title: 青石桥修缮完工
    text: &bridge |-
      停用两年的青石桥昨天重新开放。这座三孔石桥建于清代，前年夏天被洪水冲松了中间的桥墩，镇上的居民只好绕行四公里去对岸赶集。
      修缮时，工匠把每一块拆下的石头编上号，再按原来的位置砌回去，只有十七块开裂严重的换成了新料。桥面仍然不通汽车，但两头加了缓坡，轮椅和婴儿车都能过去。
      负责工程的老师傅说，最费时间的不是砌石头，而是等灰浆慢慢变硬，天冷的时候一层就要等上十来天。
  - id: library
    title: 图书馆延长开放时间
    text: |-
      从下个月起，镇图书馆每天开到晚上九点半。去年的读者调查显示，超过一半的人白天要上班，赶到门口时往往已经闭馆。
      广告
      馆里同时腾出二楼的旧报刊室，改成可以小声讨论的自习区，并添了四十盏台灯。借书的期限不变，逾期也不再罚款，只是还清之前不能再借。
      点击展开
      阅读全文
  - id: tea
    title: 春茶提前开采
    text: &tea |-
      今年二月气温偏高，北坡茶园的头一批春茶比往年早了八天。茶农清晨五点上山，只摘一芽一叶，熟手忙一上午也不过三斤鲜叶，炒干之后剩下不到四分之一。
      早发芽也有风险。气象站提醒，三月中旬还可能有一次霜冻，合作社已经备好了遮盖用的草帘，并在低洼的地块装上风扇，夜里把上层较暖的空气吹到茶树之间。
  - id: bus
    title: 夜班公交试运行
    text: |-
      连接火车站和纺织厂宿舍的夜班公交本周开始试运行，每晚十点到凌晨一点发车，间隔半小时，票价和白天一样。
      以前下夜班的工人大多骑电动车回家，遇到雨雪天很不安全。公交公司表示，三个月后会根据刷卡记录调整站点，人少的站改为招手即停。乘客如有建议，可以拨打电话13800138000，也可以写信到bus@example.org反映。
  - {id: stub, text: 详情请见下文。}
  - {id: advert, text: 全场清仓低至一折，买一送一先到先得！, times: 40}
data/town_news/2026-03-08.jsonl:
  - id: swallow
    title: 燕子回来了
    text: |-
      第二小学的自然小组连续六年记录家燕回到校园的日期。今年第一只燕子出现在三月五日的午后，停在食堂屋檐下的旧巢旁边。
      孩子们把历年的日期和当月的平均气温画在同一张图上，发现暖和的年份燕子来得早一些。老师提醒他们，六个点还说明不了太多问题，最好请邻镇的学校也一起记，再过几年回头看。
  - id: reservoir
    title: 水库清淤
    text: |-
      东山水库的清淤工程进入最后阶段。四十年来，上游带下的泥沙占去了将近三成库容，一到旱季，下游的稻田就得轮流放水。
      挖出来的淤泥经过检测没有污染，晒干后将铺到废弃的采石场，用来种草和灌木。水利站打算在入库口再修一道矮坝拦沙，这样今后每隔五年清理一小片就够了，不必再把水放干。
  - id: market
    title: 菜市场的公平秤
    text: |-
      南门菜市场在三个出口各放了一台公平秤，顾客买完菜可以自己复称。管理处每天早上用标准砝码校对一次，并把结果写在旁边的小黑板上。
      头一个星期共有两百多人次使用，发现短斤少两的只有两起，都是因为摊主的电子秤没有放平。一位卖豆腐的摊主说，有了这台秤，跟客人解释起来反而省事多了。
  - {id: tea-again, text: *tea}
  - '{"id": "cut-off", "text": "这一行在传输中被截断'
data/forum/2026-03-08/posts.jsonl.gz:
  - id: 1001
    board: 闲聊
    text: |-
      停用两年的青石桥昨天重新开放。这座三孔石桥建于清代，前年夏天被洪水冲松了中间的桥墩，镇上的居民只好绕行四公里去对岸赶集。
      修缮时，工匠把每一块拆下的石头编上号，再按原来的位置砌回去，只有十七块开裂严重的换成了新料。桥面仍然不通汽车，但两头加了缓坡，轮椅和婴儿车都能过去。
      负责工程的老师傅说，最费时间的不是砌石头，而是等灰浆慢慢变硬，天冷的时候一层就要等上十来天。
      （转自镇报）
  - id: 1002
    board: 失物招领
    text: 昨天傍晚在河边的长椅上捡到一个蓝色帆布包，里面有一串钥匙、一副老花镜和一张身份证，号码是11010519491231002X。东西我先替失主收着，白天都在修车铺，来之前请打 139 0013 9000 说一声包上挂的是什么。
  - id: 1003
    board: 厨房
    text: 蒸馒头总是塌，多半不是酵母的问题，而是二次醒发过了头。面团轻轻按下去能慢慢弹回来就该上锅了，冷水开始蒸，关火以后别急着揭盖，再焖五分钟。我照这个办法做了一个冬天，一锅也没有失败过。
  - id: 1004
    board: 互助
    text: 给山上小学买课桌的钱还差一千二百元，愿意帮忙的邻居可以转到卡号6222 0200 0000 0000 000，备注写上课桌两个字。每一笔收支我都会在月底贴到居委会门口，多出来的钱用来买粉笔和跳绳。
  - id: 1005
    board: 闲聊
    text: Hello everyone, I will be visiting your town for a week in April and would love to know which of the walking trails are open by then, and whether the small museum by the river has signs in English.
  - {id: 1006, board: 闲聊, text: 顶一下}
data/field_notes/2026/03/01/notes.jsonl:
  - id: tide-pools
    text: &pools |-
      The best time to look into a tide pool is the hour before low water, when the sea is still leaving and nothing has had time to dry out. Walk on bare rock, since the weed is slippery and full of small animals.
      Sit still for a few minutes and the pool changes. Shells that seemed empty stand up and walk away, and a patch of sand turns out to be a fish. If you lift a stone, put it back the same way up, because what lives under it cannot survive on top.
  - id: sourdough
    text: |-
      A sourdough starter is less delicate than its reputation suggests. Mine has been forgotten at the back of the fridge for two months and came back after three feeds.
      Advertisement
      What matters most is temperature. In a cold kitchen the dough may need twelve hours to do what takes four in summer, so watch the dough and ignore the clock. It is ready when it has grown by half and wobbles if you shake the bowl.
      Click here to subscribe
  - id: bicycle
    text: |-
      To find a slow puncture, pump the tube up until it is twice its usual width and pass it through a basin of water, a hand's length at a time. Mark the bubbles with chalk before you dry it.
      Then run a finger carefully round the inside of the tyre. The thorn that made the hole is often still there, waiting to make another. The repair club meets on Saturdays; write to workshop@example.org or ring (202) 555-0143 to borrow a stand.
  - {id: menu, text: "Home | About | Login"}
  - {id: debris, text: "| 0.00 | 17 | -- | 4.5% | 1200 | 3 |\n| 0.25 | 94 | -- | 8.1% | 7310 | 6 |\n", times: 6}
data/field_notes/2026/03/08/notes.jsonl:
  - id: frost
    text: |-
      Frost can form on the grass when the thermometer on the wall says four degrees. On a clear, still night the ground loses heat to the sky faster than the air can replace it, so the leaves become colder than anything around them.
      This is why a thin cloth saves seedlings although it holds almost no warmth. It simply hides the sky. A hedge at the bottom of a slope does the opposite, trapping the cold air that would otherwise drain away.
  - id: maps
    text: |-
      Old maps of our valley disagree about where the river runs, and for a long time we blamed the surveyors. Laying the sheets over one another showed that each was right in its own day.
      The bends have been creeping downstream at about a metre a year, eating the outer bank and leaving gravel on the inner one. The parish boundary still follows the course of two centuries ago, which is how one farmer came to pay rates on both sides.
  - id: bees
    text: |-
      On the first mild afternoon of spring we weigh each hive by lifting one edge with a luggage scale. More colonies starve in March than in January, because the queen has begun to lay while there is still little in flower.
      A light hive gets a block of sugar paste straight above the cluster. We leave the frames alone until it is warm enough to stand outside in shirt sleeves.
  - {id: tide-pools-copy, text: *pools}
data/toolbox/intervals.py: |
  """Operations on half-open intervals."""


  def merge(intervals):
      """Join the intervals that overlap or touch."""
      merged = []
      for start, end in sorted(intervals):
          if merged and start <= merged[-1][1]:
              merged[-1][1] = max(merged[-1][1], end)
          else:
              merged.append([start, end])
      return [tuple(pair) for pair in merged]


  def gaps(intervals):
      joined = merge(intervals)
      return [(left[1], right[0]) for left, right in zip(joined, joined[1:])]
data/toolbox/rainfall.py: |
  # Maintained by the weather group: gauges@example.org
  import csv
  from collections import defaultdict


  def monthly_totals(path):
      totals = defaultdict(float)
      with open(path, newline="") as file:
          for row in csv.DictReader(file):
              totals[row["day"][:7]] += float(row["millimetres"] or 0)
      return dict(totals)
data/toolbox/ring.go: |
  package ring

  // Buffer keeps the most recent readings and forgets the rest.
  type Buffer struct {
      values []float64
      next   int
  }

  func (b *Buffer) Add(value float64) {
      b.values[b.next%len(b.values)] = value
      b.next++
  }
data/toolbox/timetable.js: |
  // Returns the next departure after the given minute of the day, wrapping to tomorrow.
  export function nextDeparture(departures, minute) {
    const sorted = [...departures].sort((a, b) => a - b);
    return sorted.find((time) => time > minute) ?? sorted[0];
  }
data/exercises.jsonl:
  - id: odd-sum
    text: Show that the first $n$ odd numbers add up to $n^2$. The claim holds for $n = 1$. If it holds for $n$, adding the next odd number gives $n^2 + 2n + 1 = (n + 1)^2$, so it holds for every $n$.
  - id: tank
    text: 一个水池，单开甲管六小时注满，单开乙管三小时注满。两管同时打开，每小时注入 $\frac{1}{6} + \frac{1}{3} = \frac{1}{2}$ 池，所以两小时注满。
  - id: dice
    text: Two fair dice are thrown. Of the $36$ equally likely outcomes, five have a sum of eight, so the probability is $\frac{5}{36}$, a little under one in seven.
  - id: fence
    text: 用二十米篱笆靠墙围一块长方形菜地。设垂直于墙的一边为 $x$ 米，则面积 $S = x(20 - 2x) = 50 - 2(x - 5)^2$，当 $x = 5$ 时面积最大，为五十平方米。
  - id: integral
    text: To find $\int_0^1 x e^x \, dx$, integrate by parts with $u = x$. This leaves $[x e^x]_0^1 - \int_0^1 e^x \, dx = e - (e - 1) = 1$.
  - id: ladder
    text: A ladder five metres long leans on a wall with its foot three metres out. It reaches $\sqrt{5^2 - 3^2} = 4$ metres up the wall.
  - id: handshakes
    text: 八个人见面，每两人握一次手。每人要和其余七人握手，而每次握手被算了两遍，所以一共握了 $\frac{8 \times 7}{2} = 28$ 次。
  - id: discount
    text: A price rises by a fifth and then falls by a fifth. Since $1.2 \times 0.8 = 0.96$, it ends four per cent below where it began.
# Nobody cast these votes: they are sample data, like the rest.
labels/theme.csv: |
  item,a1,a2,a3
  bridge,town,town,town
  library,town,town,town
  tea,nature,nature,nature
  bus,town,town,town
  swallow,nature,nature,nature
  reservoir,nature,nature,town
  market,town,town,town
  tide-pools,nature,nature,nature
  sourdough,craft,craft,craft
  bicycle,craft,craft,craft
  frost,nature,nature,nature
  maps,craft,craft,craft
  bees,nature,nature,nature
  tea-again,nature,nature,nature
  tide-pools-copy,nature,nature,nature
  1002,town,town,town
  1003,craft,craft,craft
  1004,town,town,town
  intervals.py,code,code,code
  rainfall.py,code,nature,code
  ring.go,code,code,code
  timetable.js,code,code,code
  odd-sum,maths,maths,maths
  tank,maths,maths,maths
  dice,maths,maths,maths
  fence,maths,maths,maths
  integral,maths,maths,maths
  ladder,maths,maths,maths
  handshakes,maths,maths,maths
  discount,maths,maths,maths
